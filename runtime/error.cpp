#include "zesim/error.h"

#include <fmt/format.h>

#include "zesim/abi/results.h"

namespace zesim {

Error::Error(const std::string& call, ze_result_t code, const std::string& log)
    : std::runtime_error(fmt::format("{} gave {}.{}{}", call, abi::resultName(code), log.empty() ? "" : "\n",
                                     log.substr(0, log.find_last_not_of('\n') + 1))),
      call_(call),
      code_(code),
      log_(log) {}

}  // namespace zesim
