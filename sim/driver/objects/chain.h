#pragma once

#include <cstring>

#include "sim/driver/calls/entry.h"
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

// Visits each struct in turn, so those before a bad one have taken effect. More than 20 are refused (rules V6
// and D3).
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

// On the GPU, these refuse as not simulated what would change a call's effect and is not implemented. Intel's
// NPU driver passes over what it does not know, and so there they do nothing. Returns whether the chain holds
// one of the structs that the caller implements.
bool checkChain(const void* head, std::initializer_list<uint32_t> implemented = {});
void checkFlags(std::string_view kind, uint32_t flags, uint32_t implemented);

}  // namespace zesim::sim
