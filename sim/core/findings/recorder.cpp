#include "sim/core/findings/recorder.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <system_error>
#include <utility>

#include "sim/core/findings/allowances.h"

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

void Recorder::noteLaunch(std::string_view kernel) const {
  if (journal_) journal_->noteLaunch(kernel);
}

bool Recorder::isNewTrack(int64_t id) {
  const std::scoped_lock lock(mutex_);
  return tracks_.emplace(getpid(), id).second;
}

void Recorder::report(Finding finding) {
  const std::scoped_lock lock(mutex_);
  auto& seen = seen_[{finding.pid, finding.rule}];
  const bool isExcused = isAllowed(finding, allowed_);
  if (const std::string_view reason = whyHarmless(finding); !reason.empty())
    finding.message += fmt::format(" That is known to be harmless: {}.", reason);
  // What is allowed has a limit of its own, so that it crowds out nothing else.
  const auto isAlike = [&](const auto& each) {
    return isAllowed({finding.rule, each.first}, allowed_) == isExcused;
  };
  if (seen.size() >= kMostMessagesPerRule && !seen.contains(finding.message) &&
      std::cmp_greater_equal(std::ranges::count_if(seen, isAlike), kMostMessagesPerRule)) {
    const Finding rest{finding.rule,
                       fmt::format("More findings of this rule, beyond the first {}.", kMostMessagesPerRule)};
    // That names no kernel, so a pattern cannot allow it.
    if (isExcused && !isAllowed(rest, allowed_)) return;
    finding.message = rest.message;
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
  if (isNew && severity != Severity::Note && !isExcused) print(describe(finding, severity));
}

}  // namespace zesim::sim
