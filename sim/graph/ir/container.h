#pragma once

#include "sim/core/settings/profile.h"
#include "sim/graph/ir/model.h"

namespace zesim::sim {

// The two files of an IR, in memory that someone else owns.
struct ModelFiles {
  Bytes xml;
  Bytes weights;
};

// Opens the NGRAPH_LITE input of graph creation: a version, a count, then the XML and the weights, each after
// its length (rule N1). The version must be the compiler's (rule N2). Throws Problem::BadContainer.
ModelFiles openContainer(Bytes container, const Version& compiler);

}  // namespace zesim::sim
