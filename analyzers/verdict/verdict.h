#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"
#include "analyzers/verdict/reason.h"

namespace leakloop::verdict {

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  std::vector<Reason> reasons;  // One for each target that got this verdict.
  std::vector<Note> notes;
  // Under any verdict but `leak`, these are the findings so far, which are not confirmed.
  std::vector<Leak> leaks;
  std::vector<Verdict> by_target;  // Only from judge_all.
};

// Lives only schedule dumps, only dumps convict, and nothing passes without evidence.
Judgement judge(const Evidence& evidence, const Policy& policy);

// What `watch` has the JVM do before each sample. A histogram counts only the live heap.
enum class Forced : uint8_t { kNothing, kHistogram, kUnloading };

// For `watch`, where nobody chose when to dump. Without forced unloading, nothing passes.
Judgement judge_watch(const Evidence& evidence, const Policy& policy, Forced forced);

// For the JVMs of one test suite. `failure` says how its build failed, and is empty if it did not.
Judgement judge_suite(std::span<const Evidence* const> jvms, const Policy& policy,
                      const std::string& failure);

// The worst verdict over the targets, with all their notes and leaks.
Judgement judge_all(std::span<const Evidence* const> targets, const Policy& policy);

// Fills in the samples, the generations, the slopes and, for a leak, the forecast.
void describe_series(const Evidence& evidence, TargetResult& target);

}  // namespace leakloop::verdict
