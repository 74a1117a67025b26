#pragma once

#include <level_zero/ze_api.h>

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace zesim::sim {

// A code's name, with or without its prefix. Throws Problem::BadSetting, suggesting the nearest.
ze_result_t parseResult(std::string_view text);

// CALL=RESULT[@N[+]]. Without @N, every call fails.
struct Fault {
  std::string call;
  ze_result_t result;
  uint64_t first = 1;
  bool continues = true;

  // Several, with commas between them. Throws Problem::BadSetting, suggesting the nearest name.
  static std::vector<Fault> parseList(std::string_view text);
  [[nodiscard]] std::string text() const;
};

class FaultPlan {
 public:
  // Throws Problem::BadSetting.
  explicit FaultPlan(std::string_view list);
  // Counts a call, and returns the result to give in its place if a fault fires.
  std::optional<ze_result_t> inject(std::string_view call);

 private:
  struct FaultyCall {
    std::vector<Fault> faults;
    std::atomic<uint64_t> calls = 0;
  };
  std::map<std::string, FaultyCall, std::less<>> byName_;
};

// Most calls do nothing when they fail. A wait loses its jobs too, and a creation leaves a log: for those
// this is true, and the call is made with its fault left in `faultInFlight`.
bool takesPartInFault(std::string_view call, ze_result_t result);
inline thread_local ze_result_t faultInFlight = ZE_RESULT_SUCCESS;

}  // namespace zesim::sim
