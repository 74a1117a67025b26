#pragma once

#include <map>
#include <optional>
#include <string>

namespace zesim::sim {

// What Intel's compiler expects of a graph on the device. No device has confirmed it.
struct Estimate {
  struct OfLayer {
    double microseconds = 0;
    std::string strategy;  // empty before compiler 8.1
  };
  double microseconds = 0;
  std::map<std::string, OfLayer> layers;  // by their names in the model
};

// Whether a graph compiles, according to Intel's compiler or to the built-in rules.
struct Judgement {
  enum class Outcome { Accepted, Refused, Crashed, Hung };
  // Why the driver fails, which decides its result code.
  enum class Failure { Invalid, Unreadable, Container };

  Outcome outcome = Outcome::Accepted;
  Failure failure = Failure::Invalid;
  // The compiler's own words: the reason alone, and all that a program would read.
  std::string phrase;
  std::string log;
  // Each of these is empty if it is not known.
  std::string layer;
  std::string explanation;
  std::string remedy;
  std::optional<Estimate> estimate;

  [[nodiscard]] bool isAccepted() const { return outcome == Outcome::Accepted; }
  // Names and numbers aside.
  [[nodiscard]] bool isLike(const Judgement& other) const;
};

// "accepted", "refused", "crashed" or "hung".
std::string_view nameOf(Judgement::Outcome outcome);

}  // namespace zesim::sim
