#pragma once

#include <level_zero/ze_api.h>

#include <cstddef>

namespace zesim::sim {

// A share of the memory that `--memory` allows a process, held for as long as this lives.
class Reservation {
 public:
  // Refuses with `ifShort`.
  Reservation(size_t bytes, ze_result_t ifShort);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

 private:
  size_t bytes_;
};

}  // namespace zesim::sim
