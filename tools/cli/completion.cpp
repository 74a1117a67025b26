#include "tools/cli/completion.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "sim/core/findings/rules.h"
#include "sim/core/settings/gpu_products.h"
#include "sim/core/settings/profile.h"
#include "sim/core/settings/settings.h"
#include "sim/core/text/error.h"
#include "tools/cli/host/installation.h"
#include "tools/cli/run/requirements.h"
#include "tools/cli/run/run.h"

namespace zesim::cli {
namespace {

using Candidates = std::vector<std::string>;

struct Shell {
  std::string_view name;
  std::string_view script;
};

constexpr std::string_view kBashScript =
    R"(_zesim() { mapfile -t COMPREPLY < <("$1" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2"); }
complete -o default -F _zesim zesim
)";
constexpr std::string_view kZshScript = R"script(_zesim() {
  local -a found=(${(f)"$(zesim __complete "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _zesim zesim
)script";
constexpr std::string_view kFishScript = R"(function __zesim_words
    set -l current (commandline -ct)
    set -l before (commandline -opc)
    set -e before[1]
    zesim __complete $before "$current"
end
complete -c zesim -n 'count (__zesim_words) >/dev/null' -f -a '(__zesim_words)'
)";
constexpr auto kShells =
    std::to_array<Shell>({{"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}});

template <typename Items, typename Name = std::identity>
Candidates namesOf(const Items& items, Name name = {}) {
  Candidates names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(std::invoke(name, item));
  return names;
}

Candidates deviceNames(const std::string& command) {
  Candidates names = namesOf(sim::allDevices(), &sim::DeviceProfile::name);
  if (command == "check") names.emplace_back("all");
  // Only an NPU compiles models.
  if (command == "check" || command == "explain") return names;
  names.emplace(names.begin(), sim::kGenericGpu);
  for (const sim::GpuProduct& gpu : sim::allGpus()) names.emplace_back(gpu.name);
  names.emplace_back("none");
  return names;
}

Candidates driverNames(const std::string& command) {
  Candidates names = namesOf(sim::allReleases(), [](const auto& each) { return toString(each.version); });
  if (command == "check") names.emplace_back("all");
  return names;
}

// By the name of an option or of a positional argument.
Candidates valuesFor(const CLI::App& command, const std::string& name) {
  using enum Target;
  if (name == "--allow" || name == "ID") return namesOf(sim::allRules(), &sim::RuleInfo::id);
  if (name == "--device") return deviceNames(command.get_name());
  if (name == "--driver") return driverNames(command.get_name());
  if (name == "--fail-on") return namesOf(failOnChoices());
  if (name == "--loader") return namesOf(loaderChoices());
  if (name == "--require") return namesOf(allRequirements());
  if (name == "--target")
    return namesOf(std::array{Sim, Hardware, Checked, Shadow}, [](Target each) { return nameOf(each); });
  if (name == "PART") return partNames();
  if (name == "SHELL") return namesOf(kShells, &Shell::name);
  return namesOf(sim::choicesOf(name));
}

std::vector<const CLI::App*> shownCommandsOf(const CLI::App& command) {
  return command.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
}

Candidates candidatesFor(const CLI::App& app, const std::vector<std::string>& words) {
  const CLI::App* command = &app;
  const CLI::Option* awaiting = nullptr;
  for (const std::string& word : std::span(words).first(words.size() - 1)) {
    // Bash makes a word of the sign in --device=gpu.
    if (word == "=" || std::exchange(awaiting, nullptr) != nullptr) continue;
    if (word == "--") return {};
    const CLI::Option* option = word.starts_with('-') ? command->get_option_no_throw(word) : nullptr;
    if (option != nullptr && option->get_items_expected_min() > 0) awaiting = option;
    for (const CLI::App* each : shownCommandsOf(*command)) {
      if (each->get_name() == word) command = each;
    }
  }
  if (awaiting != nullptr) return valuesFor(*command, awaiting->get_name());
  Candidates candidates;
  for (const CLI::App* each : shownCommandsOf(*command)) candidates.push_back(each->get_name());
  for (const CLI::Option* option : command->get_options()) {
    if (!words.back().starts_with('-')) {
      if (option->get_positional()) return valuesFor(*command, option->get_name());
    } else if (option->nonpositional() && !option->get_group().empty()) {
      candidates.push_back(option->get_name());
    }
  }
  return candidates;
}

}  // namespace

std::string completionScript(std::string_view shell) {
  const auto* found = std::ranges::find(kShells, shell, &Shell::name);
  sim::require(found != kShells.end(), sim::Problem::BadSetting,
               "There is no completion for '{}'. Choose bash, zsh or fish.", shell);
  return std::string(found->script);
}

std::string completionsOf(const CLI::App& app, const std::vector<std::string>& words) {
  std::string lines;
  for (const std::string& candidate : candidatesFor(app, words)) {
    if (candidate.starts_with(words.back())) lines += candidate + '\n';
  }
  return lines;
}

}  // namespace zesim::cli
