#pragma once

// What a person should do about a result. Each page says it under its verdict.

#include <string>

#include "analyzers/model/result.h"
#include "analyzers/model/trend_result.h"
#include "analyzers/verdict/comparison.h"

namespace leakloop::reports {

struct NextStep {
  std::string text;
  std::string command;  // Empty if the step needs none. Words in capitals are to be filled in.
};

NextStep next_step_for(const RunResult& run);
NextStep next_step_for(const Batch& batch);
NextStep next_step_for(const Analysis& analysis);
NextStep next_step_for(const TrendResult& trend);
NextStep next_step_for(const Comparison& comparison);

}  // namespace leakloop::reports
