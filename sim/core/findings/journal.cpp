#include "sim/core/findings/journal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>

#include "sim/core/system/files.h"
#include "sim/core/text/hash.h"
#include "sim/core/text/text.h"

namespace zesim::sim {

// The start of the file "counters". After it comes one counter of repeats for each line of findings.
struct Journal::Totals {
  std::array<std::atomic<uint64_t>, kStatNames.size()> stats;
  std::atomic<uint64_t> lost;
  std::atomic<uint64_t> taken;
};

// That file, which grows by doubling. Each size gets a mapping of its own, so that a counter never moves
// under another thread. There is no lock, which a fork could leave held.
class Journal::Counters {
 public:
  using Counter = std::atomic<uint64_t>;

  Counters(std::filesystem::path path, int flags) : path_(std::move(path)) { map(0, flags); }
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters() {
    for (size_t level = 0; level < mappings_.size(); ++level) {
      if (mappings_[level] != nullptr) munmap(mappings_[level], bytesAt(level));
    }
  }

  Totals& totals() { return *static_cast<Totals*>(mappings_[0].load()); }

  // Null if the file cannot grow that far.
  Counter* repeats(size_t index) try {
    const size_t level = std::bit_width(index / kFirstCounters);
    if (level >= mappings_.size()) return nullptr;
    if (mappings_[level] == nullptr) map(level, O_RDWR);
    return reinterpret_cast<Counter*>(static_cast<Totals*>(mappings_[level].load()) + 1) + index;
  } catch (const std::system_error&) {
    return nullptr;
  }

 private:
  static constexpr size_t kFirstCounters = 4096;
  static size_t bytesAt(size_t level) { return sizeof(Totals) + (kFirstCounters << level) * sizeof(Counter); }

  void map(size_t level, int flags) {
    const File file(path_, flags);
    // Real blocks, because a store into a hole on a full disk would raise SIGBUS.
    errno = posix_fallocate(file.descriptor(), 0, static_cast<off_t>(bytesAt(level)));
    file.check(errno == 0);
    void* mapping = mmap(nullptr, bytesAt(level), PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor(), 0);
    file.check(mapping != MAP_FAILED);
    void* none = nullptr;
    if (!mappings_[level].compare_exchange_strong(none, mapping)) munmap(mapping, bytesAt(level));
  }

  std::filesystem::path path_;
  std::array<std::atomic<void*>, 32> mappings_{};
};

std::string describe(const Finding& finding, Severity severity) {
  const std::string times = finding.count > 1 ? fmt::format(", {} times", finding.count) : "";
  return fmt::format("zesim: {}: {} [{}{}]", nameOf(severity), printable(finding.message),
                     infoOf(finding.rule).id, times);
}

Journal Journal::create(const std::filesystem::path& folder) { return {folder, O_RDWR | O_CREAT | O_EXCL}; }
Journal Journal::open(const std::filesystem::path& folder) { return {folder, O_RDWR}; }

Journal::Journal(const std::filesystem::path& folder, int flags)
    : lines_(folder / "findings.jsonl"), counters_(std::make_shared<Counters>(folder / "counters", flags)) {}

void Journal::add(Stat stat, uint64_t amount) {
  counters_->totals().stats[static_cast<size_t>(stat)] += amount;
}
uint64_t Journal::total(Stat stat) const { return counters_->totals().stats[static_cast<size_t>(stat)]; }
uint64_t Journal::lost() const { return counters_->totals().lost; }

void Journal::repeat(size_t counter) {
  Counters::Counter* repeats = counters_->repeats(counter);
  ++(repeats != nullptr ? *repeats : counters_->totals().lost);
}

std::optional<size_t> Journal::record(const Finding& finding) {
  const size_t counter = counters_->totals().taken++;
  const nlohmann::json entry = {{"rule", infoOf(finding.rule).id},
                                {"message", finding.message},
                                {"pid", finding.pid},
                                {"count", finding.count},
                                {"counter", counter}};
  // The line feed comes first, so that a line cut short by a full disk does not take the next one with it.
  const std::string line = '\n' + entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  try {
    // Opened for this one use, since the host program may close descriptors that it does not know.
    File(lines_, O_WRONLY | O_CREAT | O_APPEND).write(line);
  } catch (const std::system_error&) {
    ++counters_->totals().lost;
    throw;
  }
  return counters_->repeats(counter) != nullptr ? std::optional(counter) : std::nullopt;
}

void Journal::absorbCounts(const Journal& other) {
  for (const auto& file : std::filesystem::directory_iterator(other.lines_.parent_path())) {
    if (file.path().filename().string().starts_with("used-"))
      std::ofstream{lines_.parent_path() / file.path().filename()};
  }
  for (size_t i = 0; i < kStatNames.size(); ++i)
    counters_->totals().stats[i] += other.counters_->totals().stats[i];
}

void Journal::absorb(const Journal& other) { absorb(other, other.findings()); }

void Journal::absorb(const Journal& other, const std::vector<Finding>& findings) {
  absorbCounts(other);
  counters_->totals().lost += other.lost();
  for (const Finding& finding : findings) record(finding);
}

void Journal::absorbInner() {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(lines_.parent_path())) {
    if (!entry.is_directory() || !exists(entry.path() / "counters")) continue;
    const Journal inner = open(entry);
    absorb(inner, inner.unexcusedFindings());
  }
}

std::vector<Finding> Journal::unexcusedFindings() const {
  std::map<std::pair<int, std::string>, uint64_t> excused;
  std::ifstream lines(lines_.parent_path() / "excused.jsonl");
  for (std::string line; std::getline(lines, line);) {
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    if (entry.is_object())
      excused[{entry.at("pid").get<int>(), entry.at("message").get<std::string>()}] +=
          entry.value("count", 0UL);
  }
  std::vector<Finding> rest = findings();
  for (Finding& finding : rest)
    finding.count -= std::min(finding.count, excused[{finding.pid, finding.message}]);
  std::erase_if(rest, [](const Finding& finding) { return finding.count == 0; });
  return rest;
}

std::filesystem::path Journal::markOf(std::string_view name) const {
  return lines_.parent_path() / ("used-" + hashText({std::as_bytes(std::span(name))}));
}
void Journal::noteUse(std::string_view name) const { std::ofstream{markOf(name)}; }
bool Journal::wasUsed(std::string_view name) const { return exists(markOf(name)); }

void Journal::noteLaunch(std::string_view kernel) const {
  std::ofstream(lines_.parent_path() / "kernels", std::ios::app) << std::string(kernel) + '\n';
}

std::vector<std::string> Journal::launchedKernels() const {
  std::set<std::string> names;
  std::ifstream lines(lines_.parent_path() / "kernels");
  for (std::string line; std::getline(lines, line);) names.insert(line);
  return {names.begin(), names.end()};
}

std::vector<Finding> Journal::findings() const {
  std::vector<Finding> all;
  std::map<std::tuple<Rule, int, std::string>, size_t> positions;
  std::ifstream lines(lines_);
  for (std::string line; std::getline(lines, line);) {
    const auto entry = nlohmann::json::parse(line, nullptr, false);
    const RuleInfo* rule = entry.is_object() ? findRule(entry.value("rule", "")) : nullptr;
    if (rule == nullptr) continue;
    const Finding finding{rule->rule, entry.at("message"), 0, entry.at("pid")};
    const auto [position, isNew] =
        positions.try_emplace({finding.rule, finding.pid, finding.message}, all.size());
    if (isNew) all.push_back(finding);
    const size_t counter = entry.at("counter");
    const Counters::Counter* repeats =
        counter < counters_->totals().taken ? counters_->repeats(counter) : nullptr;
    all[position->second].count += entry.value("count", 1UL) + (repeats != nullptr ? repeats->load() : 0);
  }
  return all;
}

}  // namespace zesim::sim
