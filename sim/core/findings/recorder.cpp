#include "sim/core/findings/recorder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <system_error>

#include "sim/core/text/text.h"

namespace zesim::sim {
namespace {

// A loop whose message changes on every turn must not fill the disk.
constexpr size_t kMostMessagesPerRule = 100;

std::atomic<Recorder*> installed = nullptr;

void print(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

}  // namespace

Recorder::Recorder(const std::string& journalFolder, std::vector<std::string> allowed, std::string tracePath)
    : allowed_(std::move(allowed)), tracePath_(std::move(tracePath)) {
  if (journalFolder.empty()) return;
  try {
    journal_ = Journal::open(journalFolder);
  } catch (const std::system_error& error) {
    print(fmt::format("zesim: this process will be missing from the report: {}", error.what()));
  }
}

Recorder& Recorder::current() {
  if (Recorder* recorder = installed) return *recorder;
  static Recorder plain("", {}, "");
  return plain;
}

void Recorder::install(Recorder* recorder) { installed = recorder; }

void Recorder::count(Stat stat, uint64_t amount) {
  if (journal_ && amount > 0) journal_->add(stat, amount);
}

void Recorder::noteUse(std::string_view name) const {
  if (journal_) journal_->noteUse(name);
}

bool Recorder::isNewTrack(int64_t id) {
  const std::scoped_lock lock(mutex_);
  return tracks_.emplace(getpid(), id).second;
}

void Recorder::report(Finding finding) {
  const std::scoped_lock lock(mutex_);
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

}  // namespace zesim::sim
