#pragma once

#include "sim/jit/run/launch.h"

namespace zesim::sim::jit {

enum class Space { Global, Local, Private };

// One access of one work-item.
struct SeenAccess {
  uint32_t site;
  uint32_t origin;
  uint64_t start;  // of the origin's memory
  uint64_t address;
  uint64_t bytes;
  Space space;
};

// "the local variable 'tile'", "argument 0 ('x')".
std::string titleOfMemory(const Launch& launch, const SeenAccess& access);
// That, after "byte 8 of " if the origin is known.
std::string titleOfByte(const Launch& launch, const SeenAccess& access, uint64_t address);
// " at file.cl:12", or nothing.
std::string madeAt(const std::string& source);

}  // namespace zesim::sim::jit
