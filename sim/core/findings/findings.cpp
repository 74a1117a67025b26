#include "sim/core/findings/findings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <system_error>

#include "sim/core/settings/settings.h"
#include "sim/core/system/process_mutex.h"
#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// A loop whose message changes on every turn must not fill the disk.
constexpr size_t kMostMessagesPerRule = 100;

void print(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

class Recorder {
 public:
  // Never destroyed, since calls may come from exit handlers.
  static Recorder& instance() {
    static auto& recorder = *new Recorder;
    return recorder;
  }

  void count(Stat stat, uint64_t amount) {
    if (journal_) journal_->add(stat, amount);
  }

  void noteUse(std::string_view name) {
    if (journal_) journal_->noteUse(name);
  }

  void report(Finding finding) {
    const std::scoped_lock lock(processMutex(Shared::Findings));
    auto& seen = seen_[{finding.pid, finding.rule}];
    if (seen.size() >= kMostMessagesPerRule && !seen.contains(finding.message)) {
      finding.message = fmt::format("More findings of this rule, beyond the first {}.", kMostMessagesPerRule);
    }
    auto [entry, isNew] = seen.try_emplace(finding.message);
    std::optional<size_t>& counter = entry->second;
    if (journal_) {
      try {
        if (counter) return journal_->repeat(*counter);
        counter = journal_->record(finding);
        return;
      } catch (const std::system_error& error) {
        // A process that outlives its run finds the folder gone, and only has to speak for itself.
        if (isNew && error.code() != std::errc::no_such_file_or_directory)
          print(fmt::format("zesim: cannot record a finding in {}", error.what()));
      }
    }
    const Severity severity = infoOf(finding.rule).severity;
    const auto isAllowed = [&](const std::string& id) {
      return equalIgnoringCase(id, infoOf(finding.rule).id);
    };
    if (isNew && severity != Severity::Note && std::ranges::none_of(allowed_, isAllowed))
      print(describe(finding, severity));
  }

 private:
  Recorder() {
    const char* folder = std::getenv(kJournalVariable);
    if (folder == nullptr || *folder == '\0') return;
    try {
      journal_ = Journal::open(folder);
    } catch (const std::system_error& error) {
      print(fmt::format("zesim: this process will be missing from the report: {}", error.what()));
    }
  }

  std::vector<std::string> allowed_ = split(SettingTexts::fromEnvironment().allow, ',');
  std::optional<Journal> journal_;
  // By process too, so that a forked child reports under its own id.
  std::map<std::pair<int, Rule>, std::map<std::string, std::optional<size_t>>> seen_;
};

}  // namespace

void reportMessage(Rule rule, const std::string& message) {
  Recorder::instance().report({rule, message, 1, getpid()});
}

void noteUse(std::string_view name) { Recorder::instance().noteUse(name); }
void count(Stat stat, uint64_t amount) { Recorder::instance().count(stat, amount); }

}  // namespace zesim::sim
