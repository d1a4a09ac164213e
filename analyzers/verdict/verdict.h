#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

struct Judgement {
  Verdict verdict = Verdict::kInconclusive;
  std::string reason;
  std::vector<Note> notes;
  std::vector<Leak> leaks;
  std::vector<Verdict> by_target;  // Only from judge_all.
};

// Counts raise a suspicion, only dumps convict, and nothing passes without evidence.
Judgement judge(const Evidence& evidence, const Policy& policy);

// The reason for the verdict `leak`.
std::string conviction(const std::vector<Leak>& leaks);

// For `watch`, where nobody chose when to dump. Without forced collections, nothing passes.
Judgement judge_watch(const Evidence& evidence, const Policy& policy, bool was_collected);

// The worst verdict over the targets, with all their notes and leaks.
Judgement judge_all(std::span<const Evidence* const> targets, const Policy& policy);

// Fills in the slopes and, for a leak, the forecast.
void describe_series(const Evidence& evidence, const Policy& policy, TargetResult& target);

}  // namespace leakloop::verdict
