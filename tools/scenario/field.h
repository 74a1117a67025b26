#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>

#include "sim/core/text/error.h"
#include "zesim/error.h"
#include "zesim/type.h"

namespace zesim::scenario {

// A mistake in a scenario. The message starts with the file and the line.
class Mistake : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A value in a scenario file. Each way to read it throws a Mistake if it holds something else.
class Field {
 public:
  // The top-level table.
  static Field parse(const std::filesystem::path& path);
  // The same field, in which the text "$name" stands for that value of `variables`.
  [[nodiscard]] Field with(toml::table variables) const;

  [[nodiscard]] const toml::node& node() const { return *node_; }
  // The last key of its path.
  [[nodiscard]] const std::string& key() const { return key_; }

  [[nodiscard]] std::string text() const;
  // Text, or a whole number as text.
  [[nodiscard]] std::string word() const;
  // One of `names`, in any letter case.
  [[nodiscard]] std::string_view choice(std::string_view what,
                                        const std::vector<std::string_view>& names) const;
  // Of a file that exists, relative to the scenario.
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] int64_t integer(int64_t least = 0) const;
  [[nodiscard]] Shape integers(int64_t least = 0) const;
  [[nodiscard]] Type type() const;
  // Anything but an array counts as an array of itself.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<std::string> texts() const;

  // Of a table, in the file's order.
  [[nodiscard]] std::vector<Field> entries() const;
  // Refuses any other key, and suggests the nearest.
  void allow(const std::vector<std::string_view>& keys) const;
  [[nodiscard]] std::optional<Field> find(std::string_view key) const;
  [[nodiscard]] Field at(std::string_view key) const;

  [[noreturn]] void fail(const std::string& cause) const;
  template <typename... Args>
  void require(bool condition, fmt::format_string<Args...> format, Args&&... args) const {
    if (!condition) fail(fmt::format(format, std::forward<Args>(args)...));
  }
  // The player holds every tensor as doubles, so their size has a limit.
  void requirePlayable(const Shape& shape) const;
  // Makes what `function` refuses a mistake at this field.
  template <typename Function>
  auto blame(Function function) const {
    try {
      return function();
    } catch (const sim::Error& error) {
      fail(error.what());
    } catch (const Error& error) {
      fail(error.what());
    }
  }

 private:
  [[nodiscard]] Field child(const toml::node& node, std::string_view key) const;
  [[noreturn]] void failAsNot(std::string_view wanted) const;
  [[nodiscard]] const toml::table& table() const;

  std::shared_ptr<const toml::table> document_;
  std::shared_ptr<const toml::table> variables_;
  std::filesystem::path file_;
  const toml::node* node_ = nullptr;
  uint32_t line_ = 1;
  std::string key_;
  std::string keyPath_;
};

}  // namespace zesim::scenario
