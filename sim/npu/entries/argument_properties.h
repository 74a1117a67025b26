#pragma once

#include "sim/core/tensor/element_type.h"
#include "zesim/abi/graph.h"

namespace zesim::sim {

// Nothing for a precision that zesim cannot hold. UINT8 gives bytes, though it also stands for booleans.
std::optional<ElementType> elementTypeOf(abi::Precision precision);

// With the stype of another version of an argument's properties, the driver passes over the chain (rule A7).
void checkOuterType(uint32_t stype, uint32_t wanted, const void* chain);

}  // namespace zesim::sim
