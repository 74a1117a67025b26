#pragma once

#include "sim/driver/objects/list.h"
#include "sim/forward/mirror.h"

namespace zesim::sim {

// The mirror goes first, since an immediate list's command may have to be withheld.
ze_result_t forwardAppend(ze_command_list_handle_t wrapped, const AppendEvents& events,
                          const std::function<ze_result_t()>& simulate,
                          const std::function<ze_result_t()>& send);

}  // namespace zesim::sim
