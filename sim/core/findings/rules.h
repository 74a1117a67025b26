#pragma once

#include <span>
#include <string_view>

namespace zesim::sim {

enum class Severity { Note, Warning, Error };
enum class Cause { Misuse, Device, Injected, NotSimulated, SimulatorBug };

std::string_view nameOf(Severity severity);
std::string_view nameOf(Cause cause);

enum class Rule {
  ViewOutsideAllocation,
  CopyOutsideAllocation,
  ImportUnmapped,
  StrideWraps,
  StridesIgnored,
  OutputOverlapsItself,
  ShapeAboveBound,
  ShapeMismatch,
  KernelOutsideView,
  KernelOutsideAllocation,
  KernelMisaligned,
  KernelWritesConstant,
  KernelBeyond4Gib,
  BadBlockAccess,
  BarrierDivergence,
  KernelAssert,
  KernelTrap,
  KernelNeverEnds,
  DataRace,
  UninitialisedRead,
  HostAccess,
  BadRegionCopy,
  ReadAfterWrite,
  WriteAfterRead,
  WriteAfterWrite,
  InputChangedInFlight,
  FreedInFlight,
  UseAfterFree,
  UndeclaredIndirectAccess,
  ProtectedMemory,
  StaleHandle,
  HardwareDiffers,
  CompilerCrashed,
  NotSimulated,
  SimulatorBug,
  BadSetting,
  RequirementUnmet,
  HardwareDiffersInGap,
  CompilerWouldCrash,
  OwnCompilerHidden,
  HalfRange,
  PrecisionLoss,
  IntegerRange,
  IndexOutOfRange,
  HigherPrecisionUnused,
  StateInitializerDropped,
  ShapeBelowBound,
  MisalignedAddress,
  OutputOverlapsInput,
  OrderNotPromised,
  RunOnFreedMemory,
  FreedBeforeWait,
  FenceNotReset,
  StridesDropped,
  StaleStrides,
  PropertyUnfilled,
  IgnoredByDriver,
  UnlockedUse,
  ReliesOnLockStep,
  NarrowAtomicScope,
  MemoryLeak,
  JobNeverWaitedFor,
  StridesNeverBound,
  ViewNeverUsed,
  NothingRan,
  NotChecked,
  NotShadowed,
  ResultPadded,
  RoundingShows,
  CallRefused,
  GraphRefused,
  LayersLeftOut,
  FaultInjected,
};

struct RuleInfo {
  Rule rule;
  std::string_view id;  // stable: reports and users' scripts name it
  Severity severity;
  Cause cause;
  std::string_view meaning;
};

std::span<const RuleInfo> allRules();
const RuleInfo& infoOf(Rule rule);
// The targets on which it can be reported, such as "sim, shadow".
std::string_view targetsOf(Rule rule);
// Null if no rule has that id.
const RuleInfo* findRule(std::string_view id);

}  // namespace zesim::sim
