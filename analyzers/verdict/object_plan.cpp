#include "analyzers/verdict/object_plan.h"

#include <algorithm>
#include <cmath>

#include "analyzers/verdict/gains.h"
#include "analyzers/verdict/object_facts.h"
#include "analyzers/verdict/object_reports.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

PinFacts::Gains gains_of(const PinRecord& pin) {
  return pin.facts.gains.value_or(PinFacts::Gains());
}

}  // namespace

ObjectPlan::ObjectPlan(const Evidence& evidence, const Policy& policy, const RunSoFar& run,
                       std::span<const PinRecord> records)
    : evidence_(evidence),
      policy_(policy),
      records_(records),
      suspicion_(evidence.dump_trouble.empty() ? suspicion_of(evidence, policy) : Suspicion::kNone),
      dumps_(dumps_of_objects(evidence)),
      run_(run),
      lacks_a_pin_(!run_.has_leak && evidence.dump_trouble.empty() &&
                   (grows_without_holder() || lacks_comparison())) {}

// Gains may never become clear, so there is an end to it. Quick iterations go on for longer, since
// a table may need thousands to fill, and since bursts can make a leak seem to slow.
bool ObjectPlan::earns_iterations(const PinRecord& pin) const {
  const PinFacts::Gains gains = gains_of(pin);
  const int64_t most = most_iterations_of(policy_);
  const bool is_pending = pin.standing() == Standing::kNeedsIterations;
  if (run_.has_leak) return is_pending && run_.is_quick && run_.dump_count < most;
  if (!is_pending && pin.standing() != Standing::kInDoubt) return false;
  if (!is_pending && !run_.is_quick)
    return run_.dump_count < int64_t{policy_.iterations} + kStretchesToBeSure * stretch_of(policy_);
  if (!is_pending && gains.newer.rate() * kRarestLeakOfObjects < 1) return run_.dump_count < most;
  if (pin.facts.generations.looped_seconds < kMostPlans * policy_.confirm)
    return run_.dump_count < kMostPlans * most;
  return run_.dump_count < (gains::slows_by_chance(gains) ? 2 : 1) * most;
}

// Every framework has small caches, which are not worth a longer run.
bool ObjectPlan::is_worth_checking_its_limit(const PinRecord& pin) const {
  const PinFacts::Gains gains = gains_of(pin);
  return gains.cost_per_iteration.bytes() >=
         std::max(kBytesWorthANote, gains::allowance_of(policy_, gains.loop_builds));
}

// Only a pin that gains unevenly may be a pool.
double ObjectPlan::next_look_at(const PinRecord& pin) const {
  const PinFacts::Gains gains = gains_of(pin);
  const bool may_wander = pin.standing() == Standing::kNeedsIterations && !gains.is_even &&
                          gains.total() < kDrawsThatWouldRepeat && !pin.facts.has_no_remover();
  if (!may_wander) return HUGE_VAL;
  return run_.dump_count + std::max(stretch_of(policy_) / 2.0, 1.0 * run_.dump_count / kMostPlans);
}

std::optional<double> ObjectPlan::birth_of_oldest(const PinRecord& pin) const {
  return evidence_.dumps.back().seconds - pin.facts.generations.oldest_seconds;
}

// Of the many holders of objects, only one that takes a good part of what is left counts.
bool ObjectPlan::is_large(const PinRecord& pin) const {
  return pin.facts.room.value_or(INT64_MAX) <= 10 * gains_of(pin).total();
}

// Such growth may yet end, like any other warm-up.
bool ObjectPlan::grows_without_holder() const {
  return run_.dump_count < most_iterations_of(policy_) &&
         unexplained_growth(evidence_, policy_, cost_of_all(records_).heap_bytes);
}

// The gain that called for the first dump lies before it. If that came late, the next gain of a
// rare leak needs a stretch of its own. Dumps that are only for a note are further apart.
bool ObjectPlan::lacks_comparison() const {
  if (dumps_.empty() || policy_.dump_when == DumpWhen::kNever) return false;
  const int first = dumps_.front()->iteration;
  const bool was_urgent = dumps_.size() == 1 ? suspicion_ == Suspicion::kStrong
                                             : dumps_[1]->iteration - first <= kLeastGenerations;
  return was_urgent && first - evidence_.origin > policy_.warmup + kLeastJudged &&
         dumps_.back()->iteration - first < stretch_of(policy_);
}

// A young JVM's compilers take memory as a native leak does, but they soon stop. No cap guards that
// memory, so the run spends only so much on telling the two apart.
bool ObjectPlan::may_be_compiling() const {
  constexpr double kMostBytes = 256 << 20;
  if (!run_.is_quick || run_.has_leak ||
      run_.count >= kStretchesToBeSure * int64_t{policy_.iterations})
    return false;
  const std::optional<double> rate = memory_growth(evidence_, cost_of_all(records_).direct_bytes);
  return rate && *rate * run_.count < kMostBytes;
}

// The first two dumps come early enough to show a finding when loaders would. If loaders survive,
// they most likely are what grows, and their own first dump will do. What can only become a note
// gets two dumps, at the middle and the end of the plan.
bool ObjectPlan::dump_is_due(bool loaders_survive, bool is_on_schedule) const {
  const auto is_open = [](const PinRecord& pin) {
    return pin.of_objects && (pin.standing() != Standing::kHarmless || pin.is_accepted());
  };
  const bool is_urgent = suspicion_ == Suspicion::kStrong || std::ranges::any_of(records_, is_open);
  if (!is_urgent && suspicion_ == Suspicion::kNone) return false;
  if (evidence_.shortage) return !dumps_.empty() && run_.dump_count < run_.count;
  if (dumps_.empty()) {
    if (is_urgent) return !loaders_survive;
    return run_.count >= stretch_of(policy_) / 2 && run_.count + kLeastJudged <= policy_.iterations;
  }
  if (run_.dump_count == run_.count) return false;
  if (run_.count == policy_.iterations) return true;
  const bool lacks_second =
      dumps_.size() == 1 && !loaders_survive && run_.count >= run_.dump_count + kLeastGenerations;
  return is_urgent && (lacks_second || (run_.count < policy_.iterations && is_on_schedule));
}

}  // namespace leakloop::verdict
