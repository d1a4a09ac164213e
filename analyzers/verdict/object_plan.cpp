#include "analyzers/verdict/object_plan.h"

#include <algorithm>
#include <cmath>

#include "analyzers/verdict/gains.h"
#include "analyzers/verdict/object_facts.h"
#include "analyzers/verdict/object_reports.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

ObjectPlan::ObjectPlan(const Evidence& evidence, const Policy& policy,
                       std::span<const PinRecord> records)
    : evidence_(evidence),
      policy_(policy),
      records_(records),
      suspicion_(evidence.dump_trouble.empty() ? suspicion_of(evidence, policy) : Suspicion::kNone),
      dumps_(dumps_of_objects(evidence)),
      count_(evidence.iterations()),
      dump_count_(evidence.dumps.empty() ? 0 : evidence.dumps.back().iteration - evidence.origin),
      is_quick_(evidence.seconds_per_iteration() <= kCheapIterationSeconds),
      has_leak_(std::ranges::any_of(records, &PinRecord::is_leak)) {}

// Gains may never become clear, so there is an end to it. Quick iterations go on for longer, since
// a table may need thousands to fill, and since bursts can make a leak seem to slow.
bool ObjectPlan::earns_iterations(const PinRecord& pin) const {
  const PinFacts::Gains gains = pin.facts.gains.value_or(PinFacts::Gains());
  const int64_t most = most_iterations_of(policy_);
  const bool is_pending = pin.standing() == Standing::kNeedsIterations;
  if (has_leak_) return is_pending && is_quick_ && dump_count_ < most;
  if (!is_pending && pin.standing() != Standing::kInDoubt) return false;
  if (!is_pending && !is_quick_)
    return dump_count_ < int64_t{policy_.iterations} + kStretchesToBeSure * stretch_of(policy_);
  if (!is_pending && gains.newer.rate() * kRarestLeakOfObjects < 1) return dump_count_ < most;
  if (pin.facts.generations.looped_seconds < kMostPlans * policy_.confirm)
    return dump_count_ < kMostPlans * most;
  return dump_count_ < (gains::slows_by_chance(gains) ? 2 : 1) * most;
}

// Every framework has small caches, which are not worth a longer run.
bool ObjectPlan::is_worth_checking_its_limit(const PinFacts::Gains& gains) const {
  return gains.cost_per_iteration.bytes() >=
         std::max(kBytesWorthANote, gains::allowance_of(policy_, gains.loop_builds));
}

// Each look at a small pin that gains unevenly is a chance to catch a pool letting go.
double ObjectPlan::next_look_at(const PinRecord& pin) const {
  const PinFacts::Gains gains = pin.facts.gains.value_or(PinFacts::Gains());
  const bool may_wander = pin.standing() == Standing::kNeedsIterations && !gains.is_even &&
                          gains.total() < kDrawsThatWouldRepeat && !pin.facts.has_no_remover();
  if (!may_wander) return HUGE_VAL;
  return dump_count_ + std::max(stretch_of(policy_) / 2.0, 1.0 * dump_count_ / kMostPlans);
}

bool ObjectPlan::lacks_a_pin() const {
  return !has_leak_ && evidence_.dump_trouble.empty() &&
         (grows_without_holder() || lacks_comparison());
}

// Such growth may yet end, like any other warm-up.
bool ObjectPlan::grows_without_holder() const {
  return dump_count_ < most_iterations_of(policy_) &&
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
  if (!is_quick_ || has_leak_ || count_ >= kStretchesToBeSure * int64_t{policy_.iterations})
    return false;
  const std::optional<double> rate = memory_growth(evidence_, cost_of_all(records_).direct_bytes);
  return rate && *rate * count_ < kMostBytes;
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
  if (evidence_.shortage) return !dumps_.empty() && dump_count_ < count_;
  if (dumps_.empty()) {
    if (is_urgent) return !loaders_survive;
    return count_ >= stretch_of(policy_) / 2 && count_ + kLeastJudged <= policy_.iterations;
  }
  if (dump_count_ == count_) return false;
  if (count_ == policy_.iterations) return true;
  const bool lacks_second =
      dumps_.size() == 1 && !loaders_survive && count_ >= dump_count_ + kLeastGenerations;
  return is_urgent && (lacks_second || (count_ < policy_.iterations && is_on_schedule));
}

}  // namespace leakloop::verdict
