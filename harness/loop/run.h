#pragma once

#include <string>

#include "analyzers/model/result.h"
#include "harness/scenario/scenario.h"

namespace leakloop {

struct RunRequest {
  Scenario scenario;
  Environment cell;  // Of its matrix.
  fs::path folder;
  bool resumes = false;
  std::string command;  // That repeats the run.
  bool is_in_batch = false;
};

// One scenario from `setup` to `teardown`, with its reports. Whatever happens, what was started
// is ended and what was edited is put back. Throws InputError for a target that cannot be one.
RunResult run_scenario(RunRequest request);

}  // namespace leakloop
