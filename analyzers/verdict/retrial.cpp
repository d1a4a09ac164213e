#include "analyzers/verdict/retrial.h"

#include <algorithm>
#include <tuple>

#include "analyzers/verdict/planner.h"
#include "analyzers/verdict/survivors.h"

namespace leakloop::verdict {
namespace {

auto assertions_of(auto& policy) {
  return std::tie(policy.mode, policy.tolerance, policy.max_held, policy.ignore, policy.budgets,
                  policy.allow_idle);
}

// A dump has no pins for what its run ignored.
bool lacks_evidence(const Evidence& evidence, const Policy& own, const Policy& policy) {
  const auto was_to_be_judged = [&](const remark::Ignored& pile) {
    return !matches_any(policy.ignore, pile.type, pile.name);
  };
  const Step::Kind next = next_step(evidence, policy).kind;
  return std::ranges::any_of(ignored_piles(evidence, own), was_to_be_judged) ||
         next == Step::Kind::kDump || next == Step::Kind::kIterate;
}

}  // namespace

bool assert_the_same(const Policy& one, const Policy& other) {
  return assertions_of(one) == assertions_of(other);
}

std::optional<Judgement> judge_again(std::span<const Evidence* const> targets, const Policy& own,
                                     const Policy& other) {
  Policy policy = own;
  assertions_of(policy) = assertions_of(other);
  Judgement judgement = judge_all(targets, policy);
  if (judgement.verdict == Verdict::kLeak) return judgement;
  const auto falls_short = [&](const Evidence* evidence) {
    return lacks_evidence(*evidence, own, policy);
  };
  if (judgement.verdict != Verdict::kPass || std::ranges::any_of(targets, falls_short))
    return std::nullopt;
  return judgement;
}

}  // namespace leakloop::verdict
