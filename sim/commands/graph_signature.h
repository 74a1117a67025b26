#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "sim/core/tensor/view.h"

namespace zesim::sim {

// All that binding and checking need to know of a graph, however it is computed.
struct GraphSignature {
  struct Argument {
    bool isInput;
    bool acceptsStrides;
    std::string name;
    ElementType element;
    Dims shape;
    // As it lies in memory. A packed type is bytes.
    ElementType storedElement;
    Dims storedShape;
    std::string title;        // "Input 'x'"
    std::string description;  // "Input 'x' (argument 0, f16[1, 3])"
    std::string role;         // "input 'x'"
  };

  // Fills in their texts.
  explicit GraphSignature(std::vector<Argument> inputsThenOutputs);

  std::vector<Argument> arguments;
  std::shared_ptr<const std::string> title;  // "the graph that computes 'y'"
  mutable std::atomic<bool> ranDense = false;
  mutable std::atomic<bool> ranStrided = false;
};

}  // namespace zesim::sim
