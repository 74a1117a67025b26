#include "sim/graph/compute/half.h"

#include "sim/graph/compute/map.h"
#include "sim/graph/compute/vector_loops.h"

namespace zesim::sim {

float roundToHalf(const View& from, const View& to) {
  float peak = 0;
  mapElements<float, 2>({to, from}, [&](const auto& arrays, int64_t length) {
    peak = std::max(peak, roundToHalves(arrays[1], arrays[0], length));
  });
  return peak;
}

}  // namespace zesim::sim
