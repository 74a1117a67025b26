#include "tools/cli/completion.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "sim/core/findings/rules.h"
#include "sim/core/settings/compiler.h"
#include "sim/core/settings/gpu_products.h"
#include "sim/core/settings/profile.h"
#include "sim/core/settings/settings.h"
#include "sim/core/text/error.h"
#include "sim/core/text/text.h"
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

// Each asks the zesim that was typed, which need not be on the PATH.
// Bash also splits words at "=" and ":", so its script joins them, and answers with the last piece only.
constexpr std::string_view kBashScript = R"script(_zesim() {
  local line=${COMP_LINE:0:COMP_POINT} piece words=("")
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    [[ $line =~ ^[[:space:]]+ ]] && words+=("") line=${line#"$BASH_REMATCH"}
    words[-1]+=${line:0:${#piece}} line=${line:${#piece}}
  done
  words=("${words[@]//[\"\']/}")
  mapfile -t COMPREPLY < <(eval "$1" '__complete "${words[@]:1}"' 2>/dev/null)
  COMPREPLY=("${COMPREPLY[@]#"${words[-1]%"$2"}"}")
}
complete -o default -F _zesim zesim
)script";
constexpr std::string_view kZshScript = R"script(_zesim() {
  local -a found=(${(f)"$(eval $words[1] '__complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX"' 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else compset -P 1 '--*='; _files; fi
}
compdef _zesim zesim
)script";
constexpr std::string_view kFishScript = R"(function __zesim_words
    set -l current (commandline -ct | string trim -lc \"\')
    set -l before (commandline -opc | string replace -r '^~/' ~/)
    type -q $before[1]; and $before[1] __complete $before[2..] "$current"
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
  for (const sim::GpuProduct& gpu : sim::allGpus()) names.emplace_back(gpu.name);
  names.emplace_back("none");
  return names;
}

Candidates driverNames(const std::string& command) {
  Candidates names = namesOf(sim::allReleases(), [](const auto& each) { return toString(each.version); });
  if (command == "check") names.emplace_back("all");
  return names;
}

Candidates judgeNames() {
  Candidates names = namesOf(sim::choicesOf("--compiler"));
  for (const sim::IntelCompiler& intel : sim::allIntelCompilers())
    names.push_back(toString(sim::Judge{sim::Judge::Kind::Intel, &intel}));
  return names;
}

// By the name of an option or of a positional argument.
Candidates valuesFor(const CLI::App& command, const std::string& name) {
  using enum Target;
  if (name == "--allow" || name == "ID") return namesOf(sim::allRules(), &sim::RuleInfo::id);
  if (name == "--compiler") return judgeNames();
  if (name == "--device") return deviceNames(command.get_name());
  if (name == "--driver") return driverNames(command.get_name());
  if (name == "--fail-on") return namesOf(failOnChoices());
  if (name == "--loader") return namesOf(loaderChoices());
  if (name == "--require") return namesOf(allRequirements());
  if (name == "--target")
    return namesOf(std::array{Sim, Hardware, Checked, Shadow}, [](Target each) { return nameOf(each); });
  if (name == "PART") return partNames();
  if (name == "SHELL") return namesOf(kShells, &Shell::name);
  if (name == "VERSION") return namesOf(sim::allIntelCompilers(), &sim::IntelCompiler::name);
  return namesOf(sim::choicesOf(name));
}

bool takesList(const CLI::Option& option, const std::string& list) {
  // Every option that may repeat takes commas too. Of the others, only --device does.
  if (option.get_multi_option_policy() != CLI::MultiOptionPolicy::TakeLast) return true;
  if (option.get_name() != "--device") return false;
  try {
    sim::Settings::parse({.device = list, .driver = toString(sim::allReleases().back().version)});
    return true;
  } catch (const sim::Error&) {
    return false;
  }
}

// The option's value begins at `start` in the word.
Candidates wordsWithValue(const CLI::App& command, const CLI::Option& option, const std::string& word,
                          size_t start) {
  const std::string list = word.substr(start, word.substr(start).rfind(',') + 1);
  Candidates candidates;
  for (const std::string& value : valuesFor(command, option.get_name())) {
    const bool isNew = std::ranges::count(sim::split(list, ','), value) == 0;
    if (list.empty() || (isNew && takesList(option, list + value)))
      candidates.push_back(word.substr(0, start + list.size()) + value);
  }
  return candidates;
}

std::vector<const CLI::App*> shownCommandsOf(const CLI::App& command) {
  return command.get_subcommands([](const CLI::App* each) { return !each->get_group().empty(); });
}

Candidates candidatesFor(const CLI::App& app, const std::vector<std::string>& words) {
  const CLI::App* command = &app;
  const CLI::Option* awaiting = nullptr;
  bool hasArgument = false;
  for (const std::string& word : std::span(words).first(words.size() - 1)) {
    if (std::exchange(awaiting, nullptr) != nullptr) continue;
    if (word == "--") return {};
    const auto commands = shownCommandsOf(*command);
    if (word.starts_with('-')) {
      const CLI::Option* option = command->get_option_no_throw(word);
      if (option != nullptr && option->get_items_expected_min() > 0) awaiting = option;
    } else if (const auto named = std::ranges::find(commands, word, &CLI::App::get_name);
               named != commands.end()) {
      command = *named;
    } else if (command->get_prefix_command()) {
      // This is the program to run, and the rest is its own.
      return {};
    } else {
      hasArgument = true;
    }
  }
  const std::string& last = words.back();
  if (awaiting != nullptr) return wordsWithValue(*command, *awaiting, last, 0);
  if (const size_t sign = last.find('='); last.starts_with("--") && sign != std::string::npos) {
    const CLI::Option* option = command->get_option_no_throw(last.substr(0, sign));
    return option == nullptr ? Candidates{} : wordsWithValue(*command, *option, last, sign + 1);
  }
  if (hasArgument && !last.starts_with('-')) return {};
  Candidates candidates;
  for (const CLI::App* each : shownCommandsOf(*command)) candidates.push_back(each->get_name());
  for (const CLI::Option* option : command->get_options()) {
    if (!last.starts_with('-')) {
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
