#pragma once

#include "sim/core/settings/settings.h"
#include "sim/graph/ir/model.h"
#include "sim/graph/judge/data/judgement.h"

namespace zesim::cli {

struct MachineAnswer {
  sim::Settings settings;
  std::optional<sim::Judgement> judgement;  // none if zesim cannot tell
  std::string gap;                          // why it cannot, or why it could not run what is accepted
  std::vector<sim::LayerLabel> delegated;

  [[nodiscard]] bool isKnown() const { return judgement.has_value(); }
  // The outcome, or "unknown".
  [[nodiscard]] std::string_view verdict() const {
    return judgement ? nameOf(judgement->outcome) : "unknown";
  }
  // "lunar-lake 1.32.1".
  [[nodiscard]] std::string machine() const;
  [[nodiscard]] std::string compiler() const;
};

// What `zesim check` found, in any of its formats.
struct Survey {
  struct Refusal {
    std::vector<size_t> machines;  // into the answers
    std::string reduced;           // the file, under --reduce
    std::vector<sim::LayerLabel> reducedLayers;
  };

  std::string model;
  std::vector<MachineAnswer> answers;
  std::vector<Refusal> refusals;               // each only once
  std::map<std::string, std::string> leftOut;  // machines, with the reason

  static Survey of(std::string model, std::vector<MachineAnswer> answers);
  [[nodiscard]] const sim::Judgement& judgementOf(const Refusal& refusal) const {
    return *answers[refusal.machines[0]].judgement;
  }
  // Null for a machine that does not refuse.
  [[nodiscard]] const Refusal* refusalOf(size_t machine) const;
  // The one that the judge names, or else the reduced model's last. Empty if there is neither.
  [[nodiscard]] std::string layerOf(const Refusal& refusal) const;
  // Never empty.
  [[nodiscard]] std::string remedyOf(const Refusal& refusal) const;
};

std::string toText(const Survey& survey);
std::string toJson(const Survey& survey);
std::string toJunit(const Survey& survey);

}  // namespace zesim::cli
