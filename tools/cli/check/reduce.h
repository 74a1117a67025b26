#pragma once

#include "sim/graph/ir/excerpt.h"
#include "sim/graph/judge/data/judgement.h"
#include "tools/cli/model/model_input.h"

namespace zesim::cli {

struct Reduction {
  sim::Excerpt model;
  std::vector<sim::LayerLabel> layers;  // those that are no inputs, outputs or constants
  sim::Judgement judgement;
};

// A part of the model that is refused in the same way, and no longer is without any one of its layers.
Reduction reduce(const ModelInput& input, const sim::Settings& settings, const sim::Judgement& refusal);

// As STEM-reduced.xml, .bin and .txt in an existing folder, under a number if those exist. Returns the first.
std::string saveReduction(const Reduction& reduction, const sim::Settings& settings,
                          const std::filesystem::path& folder, const std::string& stem);

}  // namespace zesim::cli
