#include "analyzers/verdict/suite_rule.h"

#include <cmath>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

double budget_for(const Resource& resource, const Policy& policy, double otherwise) {
  const auto budget = policy.budgets.find(std::string(resource.key));
  return budget == policy.budgets.end() ? otherwise : budget->second;
}

bool has_room_in_limit(const Limit& limit) {
  return limit.is_stated() && (!limit.entries || limit.size <= *limit.entries);
}

// A field that each test sets anew has only the last one, and no limit is read for it.
bool keeps_tests(const Pin& pin, const SuiteGrowth& growth) {
  const Pile pile = pin.pile.value_or(Pile());
  if (growth.finished_tests > 1) {
    return std::ssize(growth.tests) >= kLeastSteps ||
           static_cast<double>(pile.cost.bytes()) >= kBytesThatATestClassMayAdd;
  }
  return growth.finished_tests == 1 && pile.cost.bytes() >= kBytesOfAHeavyTest &&
         (pin.limit.kind != Limit::Kind::kUnknown || pile.unit == Pile::Unit::kThreads);
}

// A server that is a fixture keeps idle connections open, so descriptors count only with a budget.
bool is_past_allowance(const Pin& pin, const SuiteGrowth& growth, const Policy& policy) {
  const bool only_appends = !pin.limit.may_have_fixed_keys || pin.cause == Cause::kShutdownHook;
  const bool is_heavy =
      static_cast<double>(growth.step_bytes) >=
      budget_for(kHeap, policy,
                 only_appends ? kBytesThatATestClassMayAppend : kBytesThatATestClassMayAdd);
  if (!pin.pile) {
    const bool may_be_table = growth.step_bytes > 0 && pin.limit.kind != Limit::Kind::kNeverEmptied;
    return pin.loaders > policy.tolerance && (is_heavy || !may_be_table);
  }
  const auto breaks = [&](int64_t count, const Resource& resource, double usual) {
    return count >= kLeastSteps &&
           static_cast<double>(count) > budget_for(resource, policy, usual) * growth.steps;
  };
  const Cost<int64_t>& cost = pin.pile->cost;
  return is_heavy || breaks(cost.threads, kThreads, 0) ||
         breaks(cost.descriptors, kDescriptors, HUGE_VAL);
}

}  // namespace

Ruling rule_on_tests(const Pin& pin, const SuiteGrowth& growth, const Policy& policy) {
  if (growth.is_in_cache || has_room_in_limit(pin.limit)) return Ruling::kWithinLimit;
  if (keeps_tests(pin, growth)) return Ruling::kKeepsTests;
  if (growth.steps < kLeastSteps) return Ruling::kLevelledOff;
  return is_past_allowance(pin, growth, policy) ? Ruling::kGrows : Ruling::kWithinBudget;
}

double bytes_allowed_for_a_class(const Policy& policy) {
  return budget_for(kHeap, policy, kBytesThatATestClassMayAdd);
}

}  // namespace leakloop::verdict
