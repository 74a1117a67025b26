#include "sim/core/findings/findings.h"

#include <unistd.h>

#include "sim/core/findings/recorder.h"

namespace zesim::sim {

void reportMessage(Rule rule, const std::string& message) {
  Recorder::current().report({rule, message, 1, getpid()});
}
void noteUse(std::string_view name) { Recorder::current().noteUse(name); }
void count(Stat stat, uint64_t amount) { Recorder::current().count(stat, amount); }

}  // namespace zesim::sim
