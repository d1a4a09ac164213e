#include "analyzers/verdict/rule.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "analyzers/verdict/gains.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

using AtDump = PinFacts::AtDump;

// The latest dump from the first two thirds of the run; null if there is none.
const AtDump* reference_dump(const PinFacts& pin) {
  for (const AtDump& dump : std::views::reverse(pin.dumps)) {
    if (dump.iteration - pin.first_iteration <= kTwoThirds * pin.iterations()) return &dump;
  }
  return nullptr;
}

bool has_outgrown(const PinFacts& pin, const AtDump& earlier) {
  return pin.last().of_this_run() >= kLeastGrowthFactor * earlier.of_this_run();
}

// The questions that the table asks. What was observed beats what was read, so a holder that is
// seen to pass its limit has none, and one that is seen to let go is not "never emptied".
class Questions {
 public:
  Questions(const PinFacts& pin, const Policy& policy)
      : pin_(pin), limit_(pin.limit), gains_(pin.gains), now_(pin.last()), policy_(policy) {}

  bool expires() const {
    if (!limit_.seconds || pin_.generations.oldest_seconds >= kLatestExpiry * *limit_.seconds)
      return false;
    return *limit_.seconds <= kLongestTimeToLive ||
           is_excused_up_to((gains_ ? now_.held : pin_.generations.count) * *limit_.seconds /
                            std::max(pin_.generations.looped_seconds, 1.0));
  }

  bool piles_up() const {
    const std::optional<size_t> excess = dump_of_excess();
    return excess && pin_.dumps[*excess].closed > policy_.max_held;
  }

  // The wait at the end of a run has no dump after it, so it only tells why a pin is harmless.
  bool is_freed_by_waiting() const {
    if (pin_.freed_after) return now_.held == 0 || now_.oldest_seconds < policy_.confirm;
    return pin_.oldest_went_after && pin_.has_let_go() && !is_growing(pin_) && !is_in_excess(now_);
  }

  // A pin that replaces its loaders while the run waits would never have an old one.
  bool breaks_strict_mode() const {
    return is_strict() && (dump_of_excess() || (is_in_excess(now_) && was_waited_for()));
  }

  bool may_expire() const { return is_in_excess(now_) && !was_waited_for(); }

  bool is_within_limit() const {
    const int64_t size = std::max<int64_t>({limit_.size, gains_ ? 0 : pin_.generations.count, 1});
    return limit_.entries && size <= *limit_.entries &&
           is_excused_up_to(now_.held * static_cast<double>(*limit_.entries) /
                            static_cast<double>(size));
  }

  bool is_tolerated() const {
    if (is_strict()) return now_.outdated > 0 && now_.old_of_type <= policy_.tolerance;
    return !gains_ && now_.held <= policy_.tolerance && is_growing(pin_);
  }

  bool is_within_budget() const { return gains_ && gains::is_within_budget(*gains_, policy_); }

  // A leak that loses loaders may be starting over after its first release, or have had bad luck
  // while it still holds clearly more than ever.
  bool may_gain_again() const {
    if (gains_) return !is_growing(pin_) && gains::may_gain_again(pin_, *gains_, policy_);
    if (is_strict() || is_growing(pin_) || pin_.generations.count == 0 ||
        now_.held <= policy_.tolerance)
      return false;
    if (!pin_.has_let_go()) return pin_.quiet_iterations() < patience();
    const AtDump* reference = reference_dump(pin_);
    const std::span earlier(pin_.dumps.data(), reference == nullptr ? &now_ : reference + 1);
    return first_release() == &now_ || std::ranges::all_of(earlier, [&](const AtDump& dump) {
             return has_outgrown(pin_, dump);
           });
  }

  // The strict mode has had its say by now, and does not ask about growth.
  bool has_levelled_off() const { return is_strict() || !is_growing(pin_); }

  // Whether a pool or a set of tenants could have grown like this by chance.
  bool may_be_pool() const {
    if (gains_) return gains::is_too_small(pin_, *gains_, policy_) && !has_filled_the_jvm();
    const bool is_large = pin_.generations.count > pool_size_of(policy_);
    if (pin_.has_let_go())
      return !is_large || reference_dump(pin_) == nullptr || first_release() > reference_dump(pin_);
    const bool has_lasted =
        now_.iteration - pin_.generations.oldest >= kStretchesToBeSure * stretch_of(policy_);
    // A pool gives its members back, and tenants are not closed.
    const bool is_dead_weight = is_seen_to_be(Limit::Kind::kNeverEmptied) && now_.closed > 0 &&
                                pin_.generations.count >= kLeastJudged;
    return !is_large && !has_lasted && !is_dead_weight && !has_kept_the_whole_plan() &&
           !has_filled_the_jvm();
  }

  bool breaks_budget() const { return gains_ && gains::breaks_budget_of_counts(*gains_, policy_); }

  bool may_level_off() const {
    return gains_ && gains::may_level_off(pin_, *gains_, policy_) && !has_filled_the_jvm();
  }

  bool may_be_cache() const {
    const bool has_looped = policy_.confirm == 0 ||
                            pin_.generations.looped_seconds >= policy_.confirm ||
                            pin_.iterations() >= most_iterations_of(policy_);
    return !has_looped && !is_seen_to_be(Limit::Kind::kNeverEmptied) && !has_filled_the_jvm();
  }

  bool is_too_young() const { return !is_old_enough(pin_.generations.oldest_seconds); }
  bool has_unread_limit() const {
    return (limit_.kind == Limit::Kind::kSize && !limit_.entries) || has_unread_time();
  }

  bool otherwise() const { return true; }

  // It counts even if the pin has let go since, as a cache does that is flushed now and then.
  std::optional<size_t> dump_of_excess() const {
    for (size_t index = pin_.dumps.size(); index-- > 0;) {
      const AtDump& dump = pin_.dumps[index];
      if (is_in_excess(dump) && is_old_enough(dump.oldest_seconds)) return index;
    }
    return std::nullopt;
  }

 private:
  bool is_strict() const { return policy_.mode == Mode::kStrict && !gains_; }
  bool is_seen_to_be(Limit::Kind kind) const { return limit_.kind == kind && !pin_.has_let_go(); }
  bool has_unread_time() const { return limit_.kind == Limit::Kind::kTime && !limit_.seconds; }

  // Time cannot free what no code removes, and it comes too late for a JVM that has died.
  bool is_old_enough(double seconds) const {
    return seconds >= policy_.confirm || pin_.has_no_remover() ||
           (has_filled_the_jvm() && pin_.ran_out_of_memory);
  }

  // A limit is no excuse if the full holder would not fit, or would have too many closed loaders.
  bool is_excused_up_to(double held) const {
    return (!pin_.room || held - now_.held <= static_cast<double>(*pin_.room)) &&
           (now_.closed == 0 || held <= policy_.max_held);
  }

  // Closed loaders may be many if time frees them.
  bool is_in_excess(const AtDump& dump) const {
    return dump.old_of_type > policy_.tolerance &&
           ((dump.closed > policy_.max_held && !has_unread_time()) ||
            (is_strict() && dump.outdated > 0));
  }

  bool was_waited_for() const {
    const auto is_wait_for_excess = [&](const AtDump& before, const AtDump& after) {
      return is_in_excess(before) && after.follows_pause;
    };
    return std::ranges::adjacent_find(pin_.dumps, is_wait_for_excess) != pin_.dumps.end();
  }

  // Only for a pin that has let go.
  const AtDump* first_release() const {
    return &*std::ranges::find_if(pin_.dumps, [](const AtDump& dump) { return dump.released > 0; });
  }

  // The iterations for which a pin must gain nothing to be no rare leak. A few early gains may be
  // such a leak's luck, so their span is taken to be half a stretch longer. One loader in a holder
  // of which nothing is known is most often a field that was set once.
  int patience() const {
    const int stretch = stretch_of(policy_);
    const int most = kStretchesToBeSure * stretch;
    if (pin_.seconds_per_iteration <= kCheapIterationSeconds) return most;
    if (pin_.generations.count == 1 && limit_.kind == Limit::Kind::kUnknown) return stretch;
    const int usual_gap =
        (pin_.generations.newest - pin_.warmup_end + stretch / 2) / pin_.generations.count;
    return std::clamp(kLongestUsualGaps * std::min(usual_gap, most), stretch, most);
  }

  // The newest may be in use, and a tenth may be missing, as after a failed build.
  bool holds_every_generation() const {
    const int made = now_.iteration - pin_.warmup_end;
    return pin_.generations.count >= made - 1 - made / 10;
  }

  // Half a stretch will do where nothing can empty the holder, or the scenario is in a hurry.
  bool has_kept_the_whole_plan() const {
    const bool is_quick = policy_.stop_on_leak || is_seen_to_be(Limit::Kind::kNeverEmptied);
    return holds_every_generation() &&
           pin_.iterations() >=
               std::min(policy_.iterations, is_quick ? kLongestStretch / 2 : kLongestStretch);
  }

  // A run comes close to the cap on metaspace, so that any bound beyond it would not fit. It stays
  // well clear of the heap's, so there the holder must be known to have no bound. A batch of plain
  // objects may be as large as that, so nothing must flush theirs.
  bool has_filled_the_jvm() const {
    if (gains_) {
      const bool has_no_bound =
          pin_.has_no_remover() || (!limit_.may_be_flushed && !pin_.has_let_go());
      return ((pin_.shortage == Shortage::kHeap && has_no_bound) || pin_.ran_out_of_memory) &&
             pin_.room && *pin_.room < now_.held && gains::keeps_its_pace(pin_, *gains_);
    }
    const bool has_no_bound =
        is_seen_to_be(Limit::Kind::kNeverEmptied) || is_seen_to_be(Limit::Kind::kEmptiedElsewhere);
    const bool is_full = pin_.ran_out_of_memory || pin_.shortage == Shortage::kMetaspace ||
                         (pin_.shortage == Shortage::kHeap && has_no_bound);
    const bool was_seen_before =
        pin_.dumps.size() > 1 && pin_.dumps[pin_.dumps.size() - 2].held > 0;
    return is_full && pin_.room && *pin_.room < now_.held &&
           (holds_every_generation() || was_seen_before);
  }

  const PinFacts& pin_;
  const Limit& limit_;
  const std::optional<PinFacts::Gains>& gains_;
  const AtDump& now_;
  const Policy& policy_;
};

struct Row {
  bool (Questions::*applies)() const;
  Ruling ruling;
  Standing standing;
};

// The first row that applies decides.
constexpr std::array kRule{
    Row{&Questions::expires, Ruling::kExpires, Standing::kHarmless},
    Row{&Questions::piles_up, Ruling::kPilesUp, Standing::kLeak},
    Row{&Questions::is_freed_by_waiting, Ruling::kFreedByWaiting, Standing::kHarmless},
    Row{&Questions::breaks_strict_mode, Ruling::kBreaksStrictMode, Standing::kLeak},
    Row{&Questions::may_expire, Ruling::kMayExpire, Standing::kNeedsTime},
    Row{&Questions::is_within_limit, Ruling::kWithinLimit, Standing::kHarmless},
    Row{&Questions::is_tolerated, Ruling::kTolerated, Standing::kHarmless},
    Row{&Questions::is_within_budget, Ruling::kWithinBudget, Standing::kHarmless},
    Row{&Questions::may_gain_again, Ruling::kMayGainAgain, Standing::kInDoubt},
    Row{&Questions::has_levelled_off, Ruling::kLevelledOff, Standing::kHarmless},
    Row{&Questions::may_be_pool, Ruling::kMayBePool, Standing::kNeedsIterations},
    Row{&Questions::breaks_budget, Ruling::kBreaksBudget, Standing::kLeak},
    Row{&Questions::may_level_off, Ruling::kMayLevelOff, Standing::kNeedsIterations},
    Row{&Questions::may_be_cache, Ruling::kMayBeCache, Standing::kNeedsLooping},
    Row{&Questions::is_too_young, Ruling::kTooYoung, Standing::kNeedsTime},
    Row{&Questions::has_unread_limit, Ruling::kLimitUnread, Standing::kUndecidable},
    Row{&Questions::otherwise, Ruling::kGrows, Standing::kLeak},
};

}  // namespace

// A leak holds loaders of ever more ages. Its gains are neither overdue nor petering out, and if it
// loses loaders, it still keeps most.
bool is_growing(const PinFacts& pin) {
  if (pin.gains) return gains::is_growing(pin, *pin.gains);
  const PinFacts::Generations& generations = pin.generations;
  if (generations.count < kLeastGenerations ||
      pin.quiet_iterations() > int64_t{kLongestPause} * generations.longest_gap + generations.lag ||
      generations.in_newer_half < kLeastNewerShare * generations.count) {
    return false;
  }
  if (!pin.has_let_go()) return true;
  const AtDump* reference = reference_dump(pin);
  return reference != nullptr && reference->kept > 0 &&
         reference->kept >= kTwoThirds * reference->of_this_run() && has_outgrown(pin, *reference);
}

Ruling rule_on(const PinFacts& facts, const Policy& policy) {
  const Questions questions(facts, policy);
  return std::ranges::find_if(kRule, [&](const Row& row) { return (questions.*row.applies)(); })
      ->ruling;
}

Standing standing_of(Ruling ruling) {
  return std::ranges::find(kRule, ruling, &Row::ruling)->standing;
}

PinState state_of(Ruling ruling, const PinFacts& facts) {
  if (ruling == Ruling::kExpires || ruling == Ruling::kFreedByWaiting) return PinState::kExpiring;
  return ruling != Ruling::kWithinLimit && is_growing(facts) ? PinState::kGrowing
                                                             : PinState::kBounded;
}

std::optional<size_t> dump_of_excess(const PinFacts& facts, const Policy& policy) {
  return Questions(facts, policy).dump_of_excess();
}

}  // namespace leakloop::verdict
