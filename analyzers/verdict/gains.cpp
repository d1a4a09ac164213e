#include "analyzers/verdict/gains.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include "analyzers/model/resource.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict::gains {
namespace {

std::optional<double> budget_for(const Resource& resource, const Policy& policy) {
  const auto budget = policy.budgets.find(std::string(resource.key));
  return budget == policy.budgets.end() ? std::nullopt : std::optional(budget->second);
}

// By how many standard deviations the gain falls short of the earlier rate. Gains that come at
// random vary by their square root, so a few of them prove no slowing.
double shortfall_of(const PinFacts::Gain& now, const PinFacts::Gain& before) {
  const double expected = before.rate() * now.iterations;
  const auto actual = static_cast<double>(now.entries);
  const double variance = actual + expected * now.iterations / std::max(1, before.iterations);
  return (expected - actual) / std::sqrt(std::max(1.0, variance));
}

bool is_far_slower(const PinFacts::Gain& now, const PinFacts::Gain& before) {
  return now.rate() < kTwoThirds * before.rate() && shortfall_of(now, before) > kDeviations;
}

// A trickle shows that it slows only against all that came before.
bool has_slowed(const Gains& gains) {
  return is_far_slower(gains.newer, gains.older) ||
         (gains.newer.entries <= kPoolSize && is_far_slower(gains.newer, gains.earlier));
}

// An array that is replaced by one of twice its length is silent until the run has doubled too.
bool may_double_again(const PinFacts& pin) {
  const auto after = std::ranges::find(pin.dumps, pin.last().held, &PinFacts::AtDump::held);
  if (after == pin.dumps.begin() || std::prev(after)->held == 0) return false;
  const auto [factor, rest] = std::div(after->held, std::prev(after)->held);
  return rest == 0 && std::has_single_bit(static_cast<unsigned>(factor)) &&
         pin.quiet_iterations() < int64_t{kLongestPause} * (after->iteration - pin.first_iteration);
}

// Every JVM has tables that gain an entry now and then. A pass does not claim to see so rare a
// leak. The newer half is asked too, since a leak may start late.
bool is_too_rare(const Gains& gains) {
  const auto is_below = [](int64_t entries, int iterations) {
    const auto count = static_cast<double>(entries);
    return (count + 2 * std::sqrt(count + 1)) * kRarestLeakOfObjects < iterations;
  };
  return is_below(gains.total(), gains.earlier.iterations + gains.newer.iterations) &&
         gains.newer.rate() * kRarestLeakOfObjects < 1;
}

bool has_lasted(const PinFacts& pin, const Policy& policy) {
  return pin.last().iteration - pin.generations.oldest >= kStretchesToBeSure * stretch_of(policy);
}

// A table of fixed keys loses the same share of its rate in each iteration, so it has slowed by
// ever more in a longer run. A leak that was faster while the JVM warmed up has not.
double least_share_of_pace(const PinFacts& pin) {
  const double length = 1.0 * pin.iterations() / (kMostPlans * kLongestStretch);
  return std::pow(kLeastShareOfPace, std::max(1.0, length));
}

bool is_never_emptied(const PinFacts& pin) {
  return pin.limit.kind == Limit::Kind::kNeverEmptied && !pin.has_let_go();
}

}  // namespace

// Dumps come ever further apart, and can catch a batch that is flushed now and then at ever higher
// counts. It never gets to twice what it was seen to have before a flush. A small pool may, by
// chance.
bool is_growing(const PinFacts& pin, const Gains& gains) {
  const int older_start = pin.last().iteration - gains.newer.iterations - gains.older.iterations;
  const bool let_go_of_late = std::ranges::any_of(pin.dumps, [&](const PinFacts::AtDump& dump) {
    return dump.released > 0 && dump.iteration > older_start;
  });
  if (pin.last().held < std::max<int64_t>(let_go_of_late ? kDrawsThatWouldRepeat : 0,
                                          int64_t{2} * gains.most_before_release))
    return false;
  return gains.total() >= kLeastGenerations && gains.newer.entries > 0 && !is_too_rare(gains) &&
         (gains.older.iterations == 0 || (gains.older.entries > 0 && !has_slowed(gains)));
}

bool slows_by_chance(const Gains& gains) {
  return shortfall_of(gains.newer, gains.earlier) < kDeviations;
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
  // Growth that began late is faster than its average.
  const bool may_have_begun =
      gains.older.iterations == 0 || gains.newer.rate() > 2 * gains.older.rate();
  return allowance > 0 && (may_have_begun ? 4 : 1) * cost.bytes() <= allowance &&
         !shares_in_overrun;
}

bool breaks_budget_of_counts(const Gains& gains, const Policy& policy) {
  return gains.cost_per_iteration.threads > budget_for(kThreads, policy).value_or(HUGE_VAL) ||
         gains.cost_per_iteration.descriptors > budget_for(kDescriptors, policy).value_or(HUGE_VAL);
}

// Nearly every JVM has holders that gain once, so a silence earns patience only from one that is
// small enough for the silence to be chance.
bool may_gain_again(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  if (pin.has_let_go())
    return pin.last().held >= kLeastGrowthFactor * gains.most_before_release + kLeastGenerations;
  if (is_too_rare(gains)) return false;
  if (gains.newer.entries > 0 || (gains.total() > kPoolSize && may_double_again(pin))) return true;
  const int stretches =
      pin.seconds_per_iteration <= kCheapIterationSeconds ? kStretchesToBeSure : 1;
  return gains.total() <= kPoolSize && pin.quiet_iterations() < stretches * stretch_of(policy);
}

bool is_too_small(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  const bool is_quick = policy.stop_on_leak || is_never_emptied(pin);
  const int least_iterations =
      std::min(policy.iterations, is_quick ? kLongestStretch / 2 : kLongestStretch);
  if (gains.older.iterations == 0 || pin.iterations() < least_iterations) return true;
  const int iterations = gains.earlier.iterations + gains.newer.iterations;
  const bool gains_each_time = gains.total() >= iterations - iterations / 10;
  const bool is_dead_weight = is_never_emptied(pin) && gains.total() >= kLeastJudged &&
                              (gains.is_even || has_lasted(pin, policy));
  // An uneven trickle is what a framework's table looks like as it warms up, and a pool that
  // wanders gets further still.
  int least = kPoolSize;
  if (!gains.is_even && pin.limit.may_have_fixed_keys) least *= pin.limit.may_be_flushed ? 4 : 2;
  if (!gains.is_even && pin.has_let_go()) least = kDrawsThatWouldRepeat;
  return gains.total() <= least && !gains_each_time && !is_dead_weight;
}

// A table of fixed keys slows by less than chance would move a leak, so it gets no such leeway
// until the run is long enough for any table that it could fill to have slowed by much.
bool keeps_its_pace(const PinFacts& pin, const Gains& gains) {
  if (gains.earlier.iterations == 0) return !pin.limit.may_have_fixed_keys || pin.ran_out_of_memory;
  const double least_share = least_share_of_pace(pin);
  // A wait in which entries expired makes the earlier rate look low.
  if (!gains.is_even && gains.newer.rate() < least_share * gains.older.rate() &&
      shortfall_of(gains.newer, gains.older) > kDeviations)
    return false;
  const double expected = gains.earlier.rate() * gains.newer.iterations;
  return (gains.is_even && gains.newer.entries >= kDrawsThatWouldRepeat) ||
         static_cast<double>(gains.newer.entries + 1) >= least_share * expected ||
         (slows_by_chance(gains) &&
          (!pin.limit.may_have_fixed_keys ||
           (pin.iterations() >= 2 * kMostPlans * kLongestStretch &&
            gains.newer.rate() * kLeastGrowthFactor >= gains.earlier.rate())));
}

// Keys that are drawn from a fixed set repeat now and then, which makes the gains uneven long
// before it slows them by much. A few draws may all be new by luck. In a loop that builds, those
// few are megabytes each.
bool may_level_off(const PinFacts& pin, const Gains& gains, const Policy& policy) {
  if (is_never_emptied(pin)) return false;
  const bool has_enough_draws = gains.total() >= kDrawsThatWouldRepeat || gains.loop_builds ||
                                has_lasted(pin, policy) || policy.confirm == 0;
  const bool is_clear = ((gains.is_even || !pin.limit.may_have_fixed_keys) && has_enough_draws) ||
                        (policy.confirm == 0 && gains.total() >= kDrawsThatWouldRepeat) ||
                        pin.iterations() >= kMostPlans * stretch_of(policy);
  return !is_clear || !keeps_its_pace(pin, gains);
}

}  // namespace leakloop::verdict::gains
