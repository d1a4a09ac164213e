#include "analyzers/verdict/gains.h"

#include <cmath>

#include "analyzers/model/resource.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict::gains {
namespace {

std::optional<double> budget_for(const Resource& resource, const Policy& policy) {
  const auto budget = policy.budgets.find(std::string(resource.key));
  return budget == policy.budgets.end() ? std::nullopt : std::optional(budget->second);
}

// Gains that come at random vary by their square root, so a few of them prove no slowing.
bool has_slowed(const Gains& gains) {
  const double expected = gains.older.rate() * gains.newer.iterations;
  const auto actual = static_cast<double>(gains.newer.entries);
  const double variance =
      actual + expected * gains.newer.iterations / std::max(1, gains.older.iterations);
  return actual < kTwoThirds * expected && expected - actual > kDeviations * std::sqrt(variance);
}

bool has_lasted(const PinFacts& pin, const Policy& policy) {
  return pin.last().iteration - pin.generations.oldest >= kStretchesToBeSure * stretch_of(policy);
}

bool is_never_emptied(const PinFacts& pin) {
  return pin.limit.kind == Limit::Kind::kNeverEmptied && !pin.has_let_go();
}

}  // namespace

// Dumps come ever further apart, and can catch a batch that is flushed now and then at ever higher
// counts. It never gets to twice what it was seen to have before a flush.
bool is_growing(const PinFacts& pin, const Gains& gains) {
  const double rate = gains.newer.rate();
  const bool is_overdue = (pin.quiet_iterations() - 1) * rate > kLongestPause;
  return gains.total() >= kLeastGenerations && rate * kLongestStretch >= 1 && !is_overdue &&
         (gains.older.iterations == 0 || (gains.older.entries > 0 && !has_slowed(gains))) &&
         pin.last().held >= int64_t{2} * gains.most_before_release;
}

double allowance_of(const Policy& policy, bool loop_builds) {
  return budget_for(kHeap, policy).value_or(loop_builds ? kBytesThatABuildMayKeep : 0);
}

// In a loop that serves, whatever a pin uses up needs a budget. Threads and descriptors bring
// their few bytes along.
bool is_within_budget(const Gains& gains, const Policy& policy) {
  const Cost<double>& cost = gains.cost_per_iteration;
  bool has_budget_for_count = false;
  for (const auto& [resource, used] :
       {std::pair(kThreads, cost.threads), std::pair(kDescriptors, cost.descriptors)}) {
    const std::optional<double> budget = budget_for(resource, policy);
    if (used > budget.value_or(gains.loop_builds ? HUGE_VAL : 0)) return false;
    has_budget_for_count = has_budget_for_count || (budget && used > 0);
  }
  const double allowance = allowance_of(policy, gains.loop_builds || has_budget_for_count);
  // Several pins may break a budget together, and those that have a tenth of it are then to blame.
  const bool shares_in_overrun = budget_for(kHeap, policy) && gains.bytes_of_all_pins > allowance &&
                                 10 * cost.bytes() >= gains.bytes_of_all_pins;
  return allowance > 0 && cost.bytes() <= allowance && !shares_in_overrun;
}

// Nearly every JVM has holders that gain once, so a silence earns patience only from one that is
// small enough for the silence to be chance.
bool may_gain_again(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  if (pin.has_let_go())
    return pin.last().held >= kLeastGrowthFactor * gains.most_before_release + kLeastGenerations;
  if (gains.newer.entries > 0) return true;
  const int stretches =
      pin.seconds_per_iteration <= kCheapIterationSeconds ? kStretchesToBeSure : 1;
  return gains.total() <= kPoolSize && pin.quiet_iterations() < stretches * stretch_of(policy);
}

bool is_too_small(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  const int least_iterations = policy.stop_on_leak ? stretch_of(policy) / 2 : stretch_of(policy);
  if (gains.older.iterations == 0 || pin.iterations() < least_iterations) return true;
  const int iterations = gains.earlier.iterations + gains.newer.iterations;
  const bool gains_each_time = gains.total() >= iterations - iterations / 10;
  const bool is_dead_weight = is_never_emptied(pin) && gains.total() >= kLeastJudged &&
                              (gains.is_even || has_lasted(pin, policy));
  return gains.total() <= kPoolSize && !gains_each_time && !is_dead_weight;
}

bool keeps_its_pace(const Gains& gains) {
  return gains.is_even || gains.newer.rate() >= kLeastShareOfPace * gains.earlier.rate();
}

// Keys that are drawn from a fixed set repeat now and then, which makes the gains uneven long
// before it slows them by much. A few draws may all be new by luck. In a loop that builds, those
// few are megabytes each.
bool may_level_off(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  if (is_never_emptied(pin)) return false;
  const bool has_enough_draws = gains.total() >= kDrawsThatWouldRepeat || gains.loop_builds ||
                                has_lasted(pin, policy) || policy.confirm == 0;
  const bool is_long_enough = pin.iterations() >= kMostPlans * stretch_of(policy);
  return !(gains.is_even && has_enough_draws) && !(keeps_its_pace(gains) && is_long_enough);
}

}  // namespace leakloop::verdict::gains
