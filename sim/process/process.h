#pragma once

#include "sim/core/findings/recorder.h"
#include "sim/core/settings/settings.h"
#include "sim/process/address_space.h"
#include "sim/process/budget.h"
#include "sim/process/handle_table.h"
#include "sim/schedule/scheduler.h"

namespace zesim::sim {

// All that the drivers in one process share. Findings go to the newest one that is alive.
class Process {
 public:
  // `journalFolder` may be empty. If it `mirrors`, real drivers do the work.
  Process(const SettingTexts& texts, const std::string& journalFolder, bool mirrors = false);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Throws Problem::BadSetting.
  [[nodiscard]] const Settings& settings() const;
  [[nodiscard]] const SettingTexts& texts() const { return texts_; }

  // Takes every lock, so that a child never inherits one from a thread that it lacks. No job holds any.
  void beforeFork();
  void afterFork(bool isChild);
  // Reports what was left undone. Only the first call does anything.
  void end();

 private:
  SettingTexts texts_;
  std::exception_ptr badSetting_;
  Settings settings_;
  std::atomic_flag hasEnded_;

 public:
  Recorder recorder;
  Budget budget;
  AddressSpace memory;
  Scheduler scheduler;
  HandleTable handles;
};

}  // namespace zesim::sim
