#pragma once

#include <string>
#include <vector>

#include "harness/scenario/scenario.h"

namespace leakloop {

// A sentence for each program that the scenario starts and that is not there. Nothing is run, so it
// says nothing of a program whose name or place depends on what a command does first.
std::vector<std::string> missing_programs(const Scenario& scenario);

}  // namespace leakloop
