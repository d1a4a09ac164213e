#include "analyzers/verdict/planner.h"

#include <algorithm>
#include <cmath>

#include "analyzers/verdict/loader_plan.h"
#include "analyzers/verdict/object_plan.h"
#include "analyzers/verdict/pin_record.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/survivors.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

using enum Step::Kind;

// A dump is moved to the middle or the end of the plan if it would come within this factor of it.
constexpr double kDumpSlack = 1.25;

// Nothing more can be learnt of plain objects once a dump for them has failed.
std::vector<PinRecord> records_to_plan_for(const Evidence& evidence, const Policy& policy) {
  std::vector<PinRecord> records = pin_records(evidence, policy);
  if (!evidence.dump_trouble.empty())
    std::erase_if(records, [](const PinRecord& pin) { return pin.of_objects.has_value(); });
  return records;
}

// Picks the next step. It keeps no state, so a resumed run plans as the first one would have. The
// first of these that applies decides:
//  1. A leak is proven, and the scenario wants no more: stop.
//  2. Time or memory is used up: cut the run short, after a last dump if one is needed.
//  3. A pin's loaders must grow older: pause, with an iteration now and then.
//  4. Loaders survive or the heap grows, and the schedule or a pin asks for a look: dump.
//  5. The plan is unfinished, or a pin is in doubt: iterate.
//  6. Otherwise wait briefly for loaders that time may free, and end.
//
// Iterations are counted from the start of the target's series here. Every ruling is as of the
// last dump, so a run that waits or iterates for a pin always takes another dump afterwards.
class Planner {
 public:
  Planner(const Evidence& evidence, const Policy& policy)
      : evidence_(evidence),
        policy_(policy),
        records_(records_to_plan_for(evidence, policy)),
        run_(evidence, records_),
        survivors_(survivors_of(evidence, policy)),
        loaders_(evidence, policy, run_),
        objects_(evidence, policy, run_, records_),
        room_(room_in_iterations(evidence)),
        pace_(evidence.seconds_per_iteration()),
        last_dump_(evidence.dumps.empty() ? nullptr : &evidence.dumps.back()) {}

  Step next() const {
    if (policy_.stop_on_leak && run_.has_leak) return {kStop};
    if (!is_cut_short() && time_is_up()) return {kCutShort};
    if (!is_cut_short() && memory_is_up()) {
      // Only a fresh dump can say that memory is still going to a pin.
      return {.kind = last_dump_is_fresh() ? kCutShort : kDump, .shortage = room_.of};
    }
    if (const double until = end_of_wait(); until > 0 && seconds_left() > 0) return wait(until);
    if (dump_is_due()) return {.kind = kDump, .is_only_for_objects = !dump_of_loaders_is_due()};
    const bool wants_more = run_.count < policy_.iterations ||
                            any_pin(&Planner::earns_iterations) || objects_.lacks_a_pin() ||
                            objects_.may_be_compiling();
    if (wants_more && !is_cut_short()) return {kIterate};
    return settle();
  }

 private:
  bool any_pin(bool (Planner::*test)(const PinRecord&) const) const {
    return std::ranges::any_of(records_, [&](const PinRecord& pin) { return (this->*test)(pin); });
  }

  const PinPlan& plan_for(const PinRecord& pin) const {
    if (pin.of_objects) return objects_;
    return loaders_;
  }

  bool is_cut_short() const { return evidence_.shortage.has_value(); }

  // The iterations that the slow pace takes while loaders age, and one to spare.
  double room_for_waiting() const { return 1 + policy_.confirm / kSlowPaceSeconds; }

  // What `duration` leaves, after the time for one more dump.
  double seconds_left() const {
    const double dump = last_dump_ == nullptr ? 0 : 2 * last_dump_->cost_seconds;
    return policy_.duration.value_or(HUGE_VAL) - evidence_.seconds - dump;
  }

  bool time_is_up() const { return seconds_left() <= pace_; }

  // Only a pin that will not stop by itself is a reason to stop the run. A healthy load, a cache
  // that fits and soft references are left to the cap.
  bool memory_is_up() const { return room_.iterations < 1 && any_pin(&Planner::takes_memory); }

  bool takes_memory(const PinRecord& pin) const {
    if (!plan_for(pin).is_large(pin)) return false;
    return (is_growing(pin.facts) && pin.ruling != Ruling::kWithinLimit) ||
           pin.ruling == Ruling::kMayExpire ||
           (pin.of_objects && pin.standing() == Standing::kInDoubt) ||
           (run_.count >= policy_.iterations && earns_iterations(pin));
  }

  bool last_dump_is_fresh() const {
    return last_dump_ != nullptr && run_.dump_count == run_.count &&
           last_dump_->paused_seconds == evidence_.paused_seconds;
  }

  // An eviction can be written down and still not work. So a limit that no dump has seen at work is
  // checked, where that takes no longer than `confirm`.
  bool is_unchecked(const PinRecord& pin, Ruling by_limit) const {
    return pin.ruling == by_limit && pin.known.empty() && !pin.facts.has_let_go() &&
           is_growing(pin.facts) && !run_.has_leak && !is_cut_short() &&
           plan_for(pin).is_worth_checking_its_limit(pin);
  }

  bool can_check_time(const PinRecord& pin) const {
    const double time_to_live = pin.facts.limit.seconds.value_or(HUGE_VAL);
    return is_unchecked(pin, Ruling::kExpires) && run_.count >= policy_.iterations &&
           time_to_live < policy_.confirm &&
           pin.facts.generations.oldest_seconds < kLatestExpiry * time_to_live;
  }

  bool can_check_size(const PinRecord& pin) const {
    const Limit& limit = pin.facts.limit;
    const double until_full =
        run_.dump_count * static_cast<double>(limit.entries.value_or(0)) /
        static_cast<double>(std::max<int64_t>({limit.size, pin.facts.generations.count, 1}));
    return is_unchecked(pin, Ruling::kWithinLimit) && until_full * pace_ < policy_.confirm &&
           room_.iterations >= 1 &&
           std::max<double>(until_full, run_.dump_count) <
               static_cast<double>(most_iterations_of(policy_));
  }

  // Whether the pin's loaders must age at a slow pace, rather than while the loop runs.
  bool waits(const PinRecord& pin) const {
    if (pin.standing() == Standing::kNeedsTime || can_check_time(pin)) return true;
    if (pin.standing() != Standing::kNeedsLooping && pin.standing() != Standing::kNeedsIterations)
      return false;
    const double room_at_dump = room_.iterations + run_.count - run_.dump_count;
    return pin.facts.generations.oldest_seconds < policy_.confirm && !pin.facts.has_no_remover() &&
           !is_cut_short() && room_at_dump < 1 + room_for_waiting();
  }

  // The second at which each waiting pin's loaders are gone or old enough; zero if none waits.
  double end_of_wait() const {
    double until = 0;
    for (const PinRecord& pin : records_) {
      if (!waits(pin)) continue;
      const double age = can_check_time(pin) ? kLatestExpiry * pin.facts.limit.seconds.value_or(0)
                                             : policy_.confirm;
      const std::optional<double> born = plan_for(pin).birth_of_oldest(pin);
      until = std::max(until, born ? *born + age : evidence_.seconds);
    }
    return until;
  }

  Step pause(double seconds) const {
    constexpr double kShortestPause = 0.05;
    return {kPause, std::clamp(std::min(seconds, seconds_left()), kShortestPause, kRecountSeconds)};
  }

  // A wait always holds a pause, since that is how the next dump is known to follow one.
  Step wait(double until) const {
    const bool has_paused = evidence_.paused_seconds > last_dump_->paused_seconds;
    if (evidence_.seconds >= until && has_paused) return {kDump};
    const double idle = evidence_.seconds - evidence_.last_sample().seconds;
    if (is_cut_short() || !has_paused) return pause(until - evidence_.seconds);
    if (idle >= kSlowPaceSeconds) return {kIterate};
    return pause(std::min(until - evidence_.seconds, kSlowPaceSeconds - idle));
  }

  bool earns_iterations(const PinRecord& pin) const {
    return pin.standing() == Standing::kNeedsLooping || can_check_size(pin) ||
           plan_for(pin).earns_iterations(pin);
  }

  double next_dump_count() const {
    const double plan = policy_.iterations;
    double due = 2.0 * run_.dump_count;
    if (run_.dump_count >= plan) due += stretch_of(policy_) - plan;
    if (run_.dump_count < most_iterations_of(policy_))
      due = std::min(due, static_cast<double>(most_iterations_of(policy_)));
    for (const PinRecord& pin : records_) due = std::min(due, plan_for(pin).next_look_at(pin));
    const double half = std::floor(plan / 2);
    if (half > kDumpSlack * run_.dump_count && half <= kDumpSlack * due) return half;
    return run_.dump_count < plan && plan <= kDumpSlack * due ? plan : due;
  }

  bool has_looped_enough(const PinRecord& pin) const {
    return pin.standing() == Standing::kNeedsLooping &&
           evidence_.seconds - evidence_.paused_seconds >=
               pin.last().dump->seconds - pin.facts.generations.oldest_seconds + policy_.confirm;
  }

  bool holds_loaders(const PinRecord& pin) const { return !pin.last().loaders.empty(); }

  bool dump_is_due() const {
    return policy_.dump_when != DumpWhen::kNever && !last_dump_is_fresh() &&
           (dump_of_loaders_is_due() ||
            objects_.dump_is_due(!survivors_.generations.empty(),
                                 run_.count >= next_dump_count() || room_.iterations < 2));
  }

  // Past the plan, it also serves any pin that the run goes on for.
  bool dump_of_loaders_is_due() const {
    const bool has_survivors = !survivors_.generations.empty();
    const bool is_over = is_cut_short() || run_.count >= policy_.iterations;
    const bool lacks_last_dump = is_cut_short()
                                     ? run_.dump_count < run_.count || any_pin(&Planner::waits)
                                     : run_.dump_count < policy_.iterations;
    if (is_over && lacks_last_dump) {
      return has_survivors || survivors_.are_at_a_peak || survivors_.has_first_generation ||
             any_pin(&Planner::holds_loaders) || policy_.mode == Mode::kStrict ||
             objects_.lacks_a_pin();
    }
    if ((is_over || policy_.stop_on_leak) && any_pin(&Planner::has_looped_enough)) return true;
    if (is_over)
      return (any_pin(&Planner::earns_iterations) || objects_.lacks_a_pin()) &&
             run_.count >= next_dump_count();
    if (!has_survivors && !survivors_.are_at_a_peak) return false;
    if (last_dump_ != nullptr && run_.count >= next_dump_count()) return true;
    const bool is_far_from_last =
        run_.count >=
        std::max<double>(run_.dump_count + kLeastGenerations, kDumpSlack * run_.dump_count);
    if (room_.iterations < room_for_waiting() && is_far_from_last) return true;
    const bool piles_up = std::ssize(survivors_.generations) >= kLeastGenerations;
    return last_dump_ == nullptr && run_.count >= policy_.warmup + kLeastJudged &&
           (piles_up || survivors_.are_at_a_peak || run_.count == policy_.iterations / 2);
  }

  bool may_be_expiring(const PinRecord& pin) const {
    return pin.facts.has_let_go() && pin.state == PinState::kBounded && holds_loaders(pin);
  }

  // A last short wait tells loaders that time frees from those that a cache keeps.
  Step settle() const {
    const bool may_tell = policy_.dump_when == DumpWhen::kNever
                              ? !survivors_.generations.empty()
                              : !run_.has_leak && any_pin(&Planner::may_be_expiring);
    const double left = policy_.settle - evidence_.paused_since_sample;
    return may_tell && left > 0 && !is_cut_short() ? pause(left) : Step{kDone};
  }

  const Evidence& evidence_;
  const Policy& policy_;
  std::vector<PinRecord> records_;
  RunSoFar run_;
  Survivors survivors_;
  LoaderPlan loaders_;
  ObjectPlan objects_;
  Room room_;
  double pace_;
  const DumpFindings* last_dump_;
};

}  // namespace

Step next_step(const Evidence& evidence, const Policy& policy) {
  if (!evidence.obstacle.empty() || evidence.failure) return {kDone};
  if (evidence.samples.empty()) return {evidence.shortage ? kDone : kIterate};
  return Planner(evidence, policy).next();
}

}  // namespace leakloop::verdict
