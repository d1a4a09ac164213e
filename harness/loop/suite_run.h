#pragma once

#include "analyzers/model/result.h"
#include "harness/scenario/scenario.h"
#include "harness/store/run_folder.h"

namespace leakloop {

// Runs the command of `target.test` once, and a loop for each JVM in which it runs tests. `result`
// has what names the run.
RunResult run_suite(const Scenario& scenario, RunFolder& folder, RunResult result);

}  // namespace leakloop
