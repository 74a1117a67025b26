#include "sim/commands/command.h"

namespace zesim::sim {

__int128 Access::endWith(const Dims& strides) const {
  __int128 elements = view.shape.contains(0) ? 0 : 1;
  for (size_t axis = 0; elements > 0 && axis < strides.size(); ++axis)
    elements += __int128{view.shape[axis] - 1} * strides[axis];
  return allocation->offsetOf(view.data) + elements * sizeOf(view.type);
}

}  // namespace zesim::sim
