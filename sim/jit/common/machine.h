// What compiled kernels and the host agree on. The compiler reads these structs' offsets.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace zesim::sim::jit {

inline constexpr uint32_t kMostArguments = 128;
inline constexpr uint32_t kMostArgumentBytes = 4096;
inline constexpr uint32_t kLargestGroup = 1024;
inline constexpr uint32_t kMostPrivateBytes = 512 * 1024;  // of one work-item, on a thread's stack
inline constexpr uint32_t kMostPrintedBytes = 4 << 20;     // of one launch
inline constexpr uint32_t kWidestAlignment = 128;          // that of a long16
inline constexpr uint32_t kMostWatchedBytes = 4096;        // of a value in one access
inline constexpr uint32_t kWatchedSiteBits = 18;

// Where a pointer came from. A number below these is that of an argument.
inline constexpr uint32_t kLostOrigin = kMostArguments;  // it was read from memory, or made from a number
inline constexpr uint32_t kNullOrigin = kLostOrigin + 1;
inline constexpr uint32_t kFirstVariable = kLostOrigin + 2;

// What a pointer argument may reach: `span` bytes from `start`, and if there is a pitch, `row` bytes of each.
struct Region {
  uint64_t start;
  uint64_t span;
  uint64_t pitch;
  uint64_t row;
  uint64_t inversePitch;  // (2^64 - 1) / pitch
};

using Triple = std::array<uint64_t, 3>;

// What a work-group's code reads.
struct GroupState {
  Triple group;
  Triple groups;
  Triple groupSize;
  Triple globalOffset;
  uint64_t localStart;
  uint64_t localBytes;
  uint64_t mostRounds;    // of all the loops of one work-item
  uint64_t variableMask;  // of the spans of writable program-scope variables. 0 sends each access to the host
  uint64_t item;          // the one that is running, counted within the group
  uint64_t ticket;        // from the host, for a read ahead that it has just skipped. Else 0
  // The last is for every origin that is no argument, and has no pitch.
  std::array<Region, kMostArguments + 1> regions;
  alignas(kWidestAlignment) std::array<std::byte, kMostArgumentBytes> arguments;
  // The rest is for a watched kernel.
  uint64_t scope;  // of the atomic that is under way, with its semantics, as SPIR-V has them
  uint64_t semantics;
  const uint32_t* provenances;  // for KernelDescription::unwritten
  // The unwritten bits of what an access stores, and afterwards of what it has loaded.
  alignas(kWidestAlignment) std::array<uint8_t, kMostWatchedBytes> unwritten;
};

// A work-item of a kernel with collectives, at each of which it suspends.
struct ItemState {
  static constexpr uint64_t kFinished = UINT64_MAX;
  uint64_t collective;
  uint64_t value;  // going in, and the result coming out
  uint64_t operand;
  uint64_t round;  // tells apart the rounds of the counted loops around the collective
  void* frame;
  double* matrices;  // its shares of A, B and C for a product, which then takes the place of C
  // Of the value, under `--check uninitialised`.
  uint64_t unwritten;
  uint32_t provenance;
};

// What a watched access has done to memory.
enum class Effect : uint32_t { None, Replaces, Combines };

// Runs a whole group.
using GroupFunction = void(GroupState*);
// Runs an item up to its first collective.
using ItemFunction = void(GroupState*, ItemState*, uint32_t x, uint32_t y, uint32_t z);
using ResumeFunction = void(void* frame);

// The symbols of compiled code. A variable's ends in its number.
inline constexpr const char* kKernelSymbol = "zesim.kernel";
inline constexpr const char* kVariableSymbol = "zesim.variable.";
inline constexpr const char* kResumeSymbol = "zesim.resume";

// The host's functions.
// uint64_t(uint32_t access, uint32_t origin, uint64_t start, uint64_t address, uint64_t bytes,
// uint32_t isInsideItsRegion): the address at which the access is to happen, or 0 to skip it
inline constexpr const char* kJudgeSymbol = "zesim.judge";
// uint64_t(uint32_t access, uint32_t origin, uint64_t start, uint64_t span, uint64_t address, uint64_t
// bytes): the whole check, for a large kernel. Gives the address at which the access is to happen, which for
// a bad one is that of some zeros
inline constexpr const char* kCheckSymbol = "zesim.check";
// The same for a watched access. A copy has two, of which the source's comes first. For a bad copy or fill
// it gives 0
inline constexpr const char* kWatchSymbol = "zesim.watch";
// uint32_t(Effect, uint32_t provenance): follows each watched instruction. Takes the provenance of what that
// has stored, and gives that of what it has loaded
inline constexpr const char* kAccessedSymbol = "zesim.accessed";
// void(uint64_t scope, uint64_t semantics)
inline constexpr const char* kFenceSymbol = "zesim.fence";
// void(uint32_t decision, uint32_t provenance): it rests on unwritten bits
inline constexpr const char* kDecidedSymbol = "zesim.decided";
// void(uint32_t block, uint64_t base, int64_t width, int64_t height, int64_t pitch, int64_t column)
inline constexpr const char* kCheckBlockSymbol = "zesim.checkBlock";
// void(uint64_t condition, uint64_t file, int64_t line), which does not return
inline constexpr const char* kAssertSymbol = "zesim.assert";
// void(uint64_t ticket): the value of that read is used
inline constexpr const char* kRedeemSymbol = "zesim.redeem";
// void*(uint64_t bytes)
inline constexpr const char* kAllocateFrameSymbol = "zesim.allocate";
// void(), which does not return
inline constexpr const char* kTrapSymbol = "zesim.trap";
// void(uint32_t loop), which does not return
inline constexpr const char* kGiveUpSymbol = "zesim.giveUp";
// void(uint64_t bits): an operand of the next printf. An integer is extended, and a float is a double
inline constexpr const char* kPrintValueSymbol = "zesim.printValue";
// int32_t(uint64_t format)
inline constexpr const char* kPrintSymbol = "zesim.print";
// Followed by a name of host_math.h.
inline constexpr const char* kMathSymbol = "zesim.math.";

}  // namespace zesim::sim::jit
