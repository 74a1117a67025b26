#pragma once

#include <cstring>

#include "sim/driver/entry.h"
#include "zesim/abi/core.h"

namespace zesim::sim {

// One struct of a pNext chain.
class Link {
 public:
  explicit Link(const void* address) : address_(address) {}

  [[nodiscard]] uint32_t type() const {
    uint32_t stype = 0;
    std::memcpy(&stype, address_, sizeof stype);
    return stype;
  }
  // Null at the end of the chain, or if the struct is another.
  template <typename Struct>
  [[nodiscard]] Struct* as(uint32_t stype = Struct::kType) const {
    return address_ != nullptr && type() == stype ? static_cast<Struct*>(const_cast<void*>(address_))
                                                  : nullptr;
  }
  [[noreturn]] void refuseAsUnknown() const {
    refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT,
           "The chain holds a struct of type {:#x}, which this call does not take.", type());
  }

 private:
  const void* address_;
};

// Visits each struct in turn, so those before a bad one have taken effect (rules D3 and V6).
template <typename Visit>
void walkChain(const void* head, Visit visit) {
  constexpr int kLongest = 20;
  for (int length = 1; head != nullptr; ++length) {
    refuseUnless(length <= kLongest, ZE_RESULT_ERROR_INVALID_ARGUMENT,
                 "The chain has more than {} structs, or a loop.", kLongest);
    visit(Link(head));
    abi::ChainLink link{};
    std::memcpy(&link, head, sizeof link);
    head = link.pNext;
  }
}

}  // namespace zesim::sim
