#pragma once

#include "sim/graph/ir/model.h"

namespace zesim::sim {

// Throws Problem::BadModel. Dynamic shapes and element types that zesim lacks are left in Node::gap.
Model readModel(Bytes xml, Bytes weights);

// Reads only the layers' labels, so it also takes models that zesim cannot run.
std::vector<LayerLabel> readLayerLabels(Bytes xml);

}  // namespace zesim::sim
