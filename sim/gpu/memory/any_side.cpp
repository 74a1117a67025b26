#include "sim/gpu/memory/any_side.h"

#include "sim/core/system/pages.h"
#include "sim/gpu/memory/virtual_memory.h"

namespace zesim::sim {

Side findAnySide(const Context& context, std::string_view what, const void* pointer, const View& bytes,
                 size_t span) {
  if (auto allocation = context.find(pointer)) return {std::move(allocation), bytes};
  refuseIfFreed(pointer, 1, ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY, what);
  refuseUnless(!virtualMemory().isReserved(pointer), ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
               "{} lies in virtual memory that is not mapped.", what);
  if (const auto others = process().memory.find(pointer); !others.empty() && others[0].allocation)
    return {others[0].allocation, bytes};
  const size_t lead = reinterpret_cast<uintptr_t>(bytes.data) % kPageSize;
  std::byte* page = bytes.data - lead;
  refuseUnless(span <= hostMemoryBytes() && isMapped(page, lead + span) &&
                   process().memory.find(page, lead + span).empty(),
               ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY,
               "{}, of {} bytes, is neither in an allocation nor all mapped in this process.", what, span);
  return {std::shared_ptr<Allocation>(new Allocation{
              .base = page, .size = lead + span, .type = ZE_MEMORY_TYPE_UNKNOWN, .isProgramsOwn = true}),
          bytes};
}

}  // namespace zesim::sim
