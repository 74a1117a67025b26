#pragma once

#include <level_zero/ze_api.h>

#include "sim/core/system/files.h"

namespace zesim::sim {

// Names a file in memory to the other processes of the same user, for as long as this one holds it open.
struct IpcHandle {
  enum class Kind : uint64_t { Memory = 0x7a65'7369'6d4d'0001, Events = 0x7a65'7369'6d45'0001 };
  using Bytes = char[ZE_MAX_IPC_HANDLE_SIZE];

  Kind kind;
  int64_t process;
  int64_t descriptor;
  uint64_t inode;
  uint64_t size;  // bytes, or events
  uint64_t memoryType;

  static void write(Bytes& out, Kind kind, const File& file, uint64_t size,
                    ze_memory_type_t type = ZE_MEMORY_TYPE_UNKNOWN);
  // These refuse what is no such handle, or one whose file has gone.
  static IpcHandle read(const Bytes& bytes, Kind kind);
  [[nodiscard]] std::shared_ptr<const File> open() const;
};

}  // namespace zesim::sim
