#include "sim/driver/objects/chain.h"

#include "sim/core/text/error.h"
#include "sim/driver/objects/driver.h"

namespace zesim::sim {

bool checkChain(const void* head, std::initializer_list<uint32_t> implemented) {
  if (machine().personality.hasNpuQuirks) return false;
  bool holdsOne = false;
  walkChain(head, [&](Link link) {
    const bool isImplemented = std::ranges::count(implemented, link.type()) > 0;
    holdsOne |= isImplemented;
    require(isImplemented || std::ranges::count(abi::kHints, link.type()) > 0, Problem::NotSimulated,
            "The descriptor chains a struct of type {:#x}, whose effect zesim does not implement.",
            link.type());
  });
  return holdsOne;
}

void checkFlags(std::string_view kind, uint32_t flags, uint32_t implemented) {
  require(machine().personality.hasNpuQuirks || (flags & ~implemented) == 0, Problem::NotSimulated,
          "The {} has the flags {:#x}, whose effect zesim does not implement.", kind, flags & ~implemented);
}

}  // namespace zesim::sim
