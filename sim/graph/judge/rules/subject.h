#pragma once

#include "sim/core/settings/profile.h"
#include "sim/graph/ir/model.h"
#include "sim/graph/judge/data/judgement.h"

namespace zesim::sim {

// A layer, as a rule sees it. What the IR does not state plainly comes back empty, and no rule fires on that.
struct Subject {
  const Model& model;
  const Node& node;
  const std::vector<bool>& varies;  // by node: with the values of the model's inputs
  int platform = 0;
  int clusters = 0;

  // Of ops with spaces between them.
  [[nodiscard]] bool isOneOf(std::string_view ops) const;
  [[nodiscard]] bool hasInput(size_t input) const { return input < node.inputs.size(); }
  [[nodiscard]] bool isVarying(size_t input) const {
    return hasInput(input) && varies[node.inputs[input].node];
  }
  [[nodiscard]] std::optional<ElementType> element(size_t input = 0) const;
  [[nodiscard]] Dims shape(size_t input = 0) const;
  [[nodiscard]] size_t rank() const { return shape().size(); }
  [[nodiscard]] Dims resultShape() const;
  [[nodiscard]] bool givesAnOutput() const;
  // Of an input that is a Const whose elements are all the same: the bytes of one.
  [[nodiscard]] Bytes uniformValue(size_t input) const;
  // Whether that is this integer. Only 0 is also found in floats.
  [[nodiscard]] bool isAll(size_t input, uint8_t value) const;
  // Of an input that is a short Const.
  [[nodiscard]] Dims integers(size_t input) const;
  // In lower case.
  [[nodiscard]] std::string attribute(std::string_view name) const;
  [[nodiscard]] Dims list(std::string_view name) const;
};

// The versions of Intel's compiler for which a rule holds, both included.
struct Versions {
  Version first;
  Version last = {UINT16_MAX};

  [[nodiscard]] bool contains(const Version& version) const { return first <= version && version <= last; }
};

// A refusal in the compiler's words, and in ours. `reason` goes on from "Layer 'x' (Op-1)".
Judgement objection(const Node& node, Judgement::Outcome outcome, std::string phrase, std::string_view reason,
                    std::string_view remedy);

}  // namespace zesim::sim
