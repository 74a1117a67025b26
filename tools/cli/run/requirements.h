#pragma once

#include "tools/cli/host/environment.h"
#include "tools/cli/output/report.h"
#include "zesim/target.h"

// `--require`. A test that exercised nothing must not look like one that passed.
namespace zesim::cli {

using Requirements = std::vector<std::string_view>;

// What --require takes.
Requirements allRequirements();

// Each list has commas. Throws sim::Error.
Requirements parseRequirements(const std::vector<std::string>& lists, Target target);

// Adds a finding for each that is unmet.
void judgeRequirements(Report& report, const Requirements& requirements, const Environment& environment,
                       bool commandSucceeded);

}  // namespace zesim::cli
