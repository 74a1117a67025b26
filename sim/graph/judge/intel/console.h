#pragma once

#include "sim/graph/judge/data/judgement.h"

namespace zesim::sim {

// A refusal, with the reason and the layer as far as the compiler's console and its log give them.
Judgement readConsole(std::string_view console, std::string_view log);

}  // namespace zesim::sim
