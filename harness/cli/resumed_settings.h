#pragma once

#include <string>
#include <vector>

#include "harness/cli/commands.h"

namespace leakloop::cli {

// The values of --set for a run that goes on: those that the run in `options.out` had, and then
// those of this command line, which win.
std::vector<std::string> resumed_settings(const RunOptions& options);

}  // namespace leakloop::cli
