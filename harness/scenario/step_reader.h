#pragma once

// Reads what an iteration does, and what it waits for.

#include "harness/scenario/document.h"
#include "harness/scenario/scenario.h"

namespace leakloop {

// Only a target that leakloop launches `has_log`.
Condition read_condition(const Value& map, bool has_log);

// Reads `before`, `run`, `until` and `after` into a scenario that has its folder and its targets.
void read_steps(const Value& loop, Scenario& scenario);

}  // namespace leakloop
