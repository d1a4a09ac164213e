#pragma once

// When to measure a test JVM. A suite runs once and at its own pace, so the plan only decides how
// much of its time may go into samples and dumps.

#include "analyzers/verdict/planner.h"

namespace leakloop::verdict {

// Whether to take a sample now that a class has ended.
bool is_sample_due(const SuiteProgress& suite);

// `is_one_of_many` says that earlier JVMs of the build each ran a single class.
Step next_step_in_suite(const Evidence& evidence, const SuiteProgress& suite, bool is_one_of_many);

}  // namespace leakloop::verdict
