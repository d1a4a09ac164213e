#include "analyzers/verdict/pin_record.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analyzers/verdict/acceptance.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// Loaders cannot be told apart from dump to dump, but their generations can. So the ones that a
// pin has kept are those that are no newer than the newest that it held before.
size_t kept_since(const std::vector<HeldLoader>& before, const std::vector<HeldLoader>& now) {
  if (before.empty()) return 0;
  const auto newer =
      std::ranges::upper_bound(now, before.back().generation, {}, &HeldLoader::generation);
  return std::min(before.size(), static_cast<size_t>(newer - now.begin()));
}

double age_of_oldest(const std::vector<HeldLoader>& loaders, const DumpFindings& dump) {
  return loaders.empty() ? 0 : dump.seconds - loaders.front().born;
}

bool ran_out_of_memory(const Evidence& evidence) {
  return evidence.dumps.back().post_mortem ||
         (evidence.failure && evidence.failure->out_of_metaspace);
}

// A JVM that died young has no generations to spare for a warm-up.
int warmup_end_of(const Evidence& evidence) {
  return ran_out_of_memory(evidence) ? evidence.lives.first_iteration()
                                     : evidence.lives.warmup_end();
}

// Answers the questions of the rule for one pin, as of the last dump. They are asked in this order:
//  1. Did it hold more old loaders than is allowed, for long enough? Then it is convicted.
//  2. Did a wait free what it held? Then it is expiring.
//  3. Does it grow, is that beyond chance, and is its oldest loader old enough? The first "no" says
//     what the run must still do, and three times "yes" convicts.
// Each sighting's loaders are sorted by age, the oldest first, and every answer relies on that.
class PinJudge {
 public:
  PinJudge(const PinRecord& record, const Evidence& evidence, const Policy& policy)
      : record_(record),
        sightings_(record.sightings),
        now_(record.last()),
        evidence_(evidence),
        policy_(policy),
        iteration_(now_.dump->iteration),
        generations_(generations_of(now_.judged)) {
    for (size_t index = 1; index < sightings_.size() && first_release_ == nullptr; ++index) {
      const std::vector<HeldLoader>& before = sightings_[index - 1].judged;
      if (kept_since(before, sightings_[index].judged) < before.size())
        first_release_ = &sightings_[index];
    }
    for (const Sighting& sighting : sightings_) {
      if (3 * count_at(sighting) <= 2 * count_at(now_)) reference_ = &sighting;
    }
  }

  bool has_let_go() const { return first_release_ != nullptr; }

  bool may_gain_again() const {
    if (generations_.empty()) return false;
    // A few early gains may be a rare leak's luck, so their span is taken to be one rare gap
    // longer.
    const int span = generations_.back() - warmup_end_of(evidence_) + kRarestLeak;
    const int usual_gap = span / static_cast<int>(generations_.size());
    const int rhythm =
        generations_.size() > 1 ? kLongestUsualGaps * std::min(usual_gap, kLongestStretch) : 0;
    return record_.quiet_iterations() < std::max(stretch_of(policy_), rhythm);
  }

  bool is_growing() const {
    if (std::ssize(generations_) < kLeastGenerations || !keeps_gaining()) return false;
    if (!has_let_go()) return oldest_gets_older();
    if (reference_ == nullptr || reference_->judged.empty()) return false;
    const auto before = static_cast<double>(reference_->judged.size());
    const auto kept = static_cast<double>(kept_since(reference_->judged, now_.judged));
    return kept >= kLeastKeptShare * before &&
           static_cast<double>(now_.judged.size()) >= kLeastGrowthFactor * before;
  }

  // The seconds within which a wait freed all that the pin held before it. A cache that is bounded
  // by its size loses loaders only to iterations, and stays as full as it was.
  std::optional<double> proven_delay() const {
    if (!now_.loaders.empty() && is_confirmed(now_)) return std::nullopt;
    for (size_t index = 1; index < sightings_.size(); ++index) {
      const Sighting& before = sightings_[index - 1];
      const Sighting& after = sightings_[index];
      if (before.loaders.empty() || !was_waited_after(index - 1) ||
          kept_since(before.loaders, after.loaders) > 0) {
        continue;
      }
      if (const std::optional<double> delay = delay_of_oldest(before)) return delay;
      if (2 * after.loaders.size() < before.loaders.size())
        return age_of_oldest(before.loaders, *after.dump);
    }
    return std::nullopt;
  }

  // The age at which the oldest loader of a sighting went, if it did so during a pause.
  std::optional<double> delay_of_oldest(const Sighting& sighting) const {
    if (sighting.loaders.empty()) return std::nullopt;
    const HeldLoader& oldest = sighting.loaders.front();
    const std::optional<double> went = evidence_.lives.released_at(record_.type, oldest.generation);
    if (!went || *went < sighting.dump->seconds) return std::nullopt;
    return *went - oldest.born;
  }

  // The last sighting in which it held more than it may, of loaders that were old enough. It counts
  // even if the pin has let go since, as a cache does that is flushed now and then.
  std::optional<size_t> confirmed_excess() const {
    for (size_t index = sightings_.size(); index-- > 0;) {
      if (is_in_excess(sightings_[index]) && is_confirmed(sightings_[index])) return index;
    }
    return std::nullopt;
  }

  // For a pin that is neither expiring nor convicted of an excess.
  Ruling rule() const {
    if (is_in_excess(now_)) {
      if (!was_waited_for()) return Ruling::kNeedsTime;
      if (policy_.mode == Mode::kStrict) return Ruling::kBreaksStrictMode;
    }
    if (std::ssize(now_.loaders) <= policy_.tolerance || policy_.mode == Mode::kStrict)
      return Ruling::kHarmless;
    if (!is_growing()) return may_yet_grow() ? Ruling::kMayYetGrow : Ruling::kHarmless;
    if (!is_beyond_chance()) return Ruling::kNeedsIterations;
    const double age = age_of_oldest(now_.judged, *now_.dump);
    const bool has_looped =
        policy_.confirm == 0 || age - now_.dump->paused_seconds >= policy_.confirm;
    if (!has_looped && count_at(now_) < most_iterations_of(policy_)) return Ruling::kNeedsLooping;
    return age >= policy_.confirm ? Ruling::kGrows : Ruling::kNeedsTime;
  }

  // Loaders that have used up a JVM's memory need not be old as well.
  bool is_leak_at_the_end() const {
    const bool is_old_enough =
        ran_out_of_memory(evidence_) || age_of_oldest(now_.judged, *now_.dump) >= policy_.confirm;
    const bool holds_enough =
        holds_every_generation() || is_large() ||
        (!has_let_go() && std::ssize(generations_) >= kLeastGenerationsAtTheEnd);
    return is_growing() && is_old_enough && holds_enough;
  }

 private:
  int64_t count_at(const Sighting& sighting) const {
    return sighting.dump->iteration - evidence_.origin;
  }

  bool is_large() const { return std::ssize(generations_) > pool_size_of(policy_); }

  // The newest may be in use, and a tenth may be missing, as after a failed build.
  bool holds_every_generation() const {
    const int made = iteration_ - warmup_end_of(evidence_);
    return !has_let_go() && std::ssize(generations_) >= made - 1 - made / 10;
  }

  // Its latest gain is not overdue by its own rhythm, and its gains do not peter out.
  bool keeps_gaining() const {
    int longest_gap = 0;
    for (size_t index = 1; index < generations_.size(); ++index) {
      longest_gap = std::max(longest_gap, generations_[index] - generations_[index - 1]);
    }
    const int middle = generations_.front() + (iteration_ - generations_.front()) / 2;
    const auto newer = generations_.end() - std::ranges::upper_bound(generations_, middle);
    return record_.quiet_iterations() <= 2 * longest_gap + 1 &&
           static_cast<double>(newer) >=
               kLeastNewerShare * static_cast<double>(generations_.size());
  }

  // That it has let nothing go says something only if an earlier dump saw it, or if no loader of
  // its type went that was as old as its oldest.
  bool oldest_gets_older() const {
    const bool was_seen =
        sightings_.size() > 1 && !sightings_[sightings_.size() - 2].judged.empty();
    const auto history = evidence_.lives.types().find(record_.type);
    return was_seen || holds_every_generation() || history == evidence_.lives.types().end() ||
           iteration_ - generations_.front() > history->second.longest_life;
  }

  // Whether no pool or set of tenants could have grown like this by chance.
  bool is_beyond_chance() const {
    if (has_let_go()) return is_large() && first_release_ <= reference_;
    const bool is_past_second_dump =
        count_at(now_) >= std::min(policy_.iterations, kLongestStretch / 2);
    return is_large() || (holds_every_generation() && is_past_second_dump) ||
           iteration_ - generations_.front() >= kStretchesToConvict * stretch_of(policy_);
  }

  // A leak that loses loaders may be starting over after its first release, or have had bad luck
  // while it still holds clearly more than ever.
  bool may_yet_grow() const {
    if (generations_.empty()) return false;
    const auto is_far_below = [&](const Sighting& earlier) {
      return &earlier == &now_ || kLeastGrowthFactor * static_cast<double>(earlier.judged.size()) <=
                                      static_cast<double>(now_.judged.size());
    };
    if (has_let_go())
      return first_release_ == &now_ || std::ranges::all_of(sightings_, is_far_below);
    return record_.quiet_iterations() < kStretchesToClear * stretch_of(policy_);
  }

  bool is_in_excess(const Sighting& sighting) const {
    if (sighting.old_of_type <= policy_.tolerance) return false;
    return sighting.closed > policy_.max_held ||
           (policy_.mode == Mode::kStrict && holds_old_one(sighting));
  }

  // Several loaders from before the run are another run's doing, and one is a first generation.
  // The last iteration's loader may be closed and still be at work.
  bool holds_old_one(const Sighting& sighting) const {
    return std::ranges::any_of(sighting.loaders, [&](const HeldLoader& loader) {
      const bool is_of_this_run = loader.generation > evidence_.lives.first_iteration();
      return loader.generation < sighting.dump->iteration &&
             (is_of_this_run || sighting.loaders.size() == 1);
    });
  }

  bool is_confirmed(const Sighting& sighting) const {
    return age_of_oldest(sighting.loaders, *sighting.dump) >= policy_.confirm;
  }

  bool was_waited_after(size_t index) const {
    return sightings_[index + 1].dump->paused_seconds > sightings_[index].dump->paused_seconds;
  }

  // An excess gets one wait. A pin that replaces its loaders meanwhile would never end another.
  bool was_waited_for() const {
    for (size_t index = 0; index + 1 < sightings_.size(); ++index) {
      if (is_in_excess(sightings_[index]) && was_waited_after(index)) return true;
    }
    return false;
  }

  const PinRecord& record_;
  const std::vector<Sighting>& sightings_;
  const Sighting& now_;
  const Evidence& evidence_;
  const Policy& policy_;
  int iteration_;
  std::vector<int> generations_;
  const Sighting* first_release_ = nullptr;
  const Sighting* reference_ = nullptr;  // The latest from the first two thirds of the run.
};

void give_ruling(PinRecord& record, const Evidence& evidence, const Policy& policy) {
  const PinJudge judge(record, evidence, policy);
  record.has_let_go = judge.has_let_go();
  record.may_gain_again = judge.may_gain_again();
  record.state = judge.is_growing() ? PinState::kGrowing : PinState::kBounded;
  if (const std::optional<size_t> excess = judge.confirmed_excess()) {
    record.shown = *excess;
    const bool piles_up = record.sightings[*excess].closed > policy.max_held;
    record.ruling = piles_up ? Ruling::kPilesUp : Ruling::kBreaksStrictMode;
  } else if (record.delay = judge.proven_delay(); !record.delay) {
    record.ruling = judge.rule();
    // The wait at the end of a run has no dump after it. It only names the state.
    if (record.ruling <= Ruling::kMayYetGrow && record.has_let_go)
      record.delay = judge.delay_of_oldest(record.last());
  }
  if (record.delay) record.state = PinState::kExpiring;
  const bool holds_on = !record.delay && (is_leak(record.ruling) || !record.last().loaders.empty());
  if (holds_on && !record.known.empty()) {
    record.ruling = Ruling::kAccepted;
  }
}

void list_loaders(Sighting& sighting, const Evidence& evidence) {
  std::map<int, HeldLoader> by_index;
  for (const auto& [family, holding] : sighting.holdings) {
    for (const HeldLoader& loader : holding->loaders) by_index[loader.index] = loader;
  }
  for (const auto& [index, loader] : by_index) {
    sighting.loaders.push_back(loader);
    if (loader.generation > warmup_end_of(evidence)) sighting.judged.push_back(loader);
    if (loader.closed && loader.generation > evidence.lives.first_iteration()) ++sighting.closed;
  }
  std::ranges::stable_sort(sighting.loaders, {}, &HeldLoader::generation);
  std::ranges::stable_sort(sighting.judged, {}, &HeldLoader::generation);
}

}  // namespace

int PinRecord::quiet_iterations() const {
  return last().dump->iteration - (last().loaders.empty() ? 0 : last().loaders.back().generation);
}

std::vector<int> generations_of(const std::vector<HeldLoader>& loaders) {
  std::vector<int> generations;
  for (const HeldLoader& loader : loaders) {
    if (generations.empty() || generations.back() != loader.generation)
      generations.push_back(loader.generation);
  }
  return generations;
}

// A family's name can change from dump to dump, so a pin is known by its route and its type.
std::vector<PinRecord> pin_records(const Evidence& evidence, const Policy& policy) {
  std::vector<Sighting> blank;
  blank.reserve(evidence.dumps.size());
  for (const DumpFindings& dump : evidence.dumps) blank.push_back({&dump});
  std::map<std::tuple<std::string, std::string, std::string>, PinRecord> by_key;
  for (size_t index = 0; index < evidence.dumps.size(); ++index) {
    std::map<std::string, int> old_by_type;
    const Acceptance acceptance(evidence.dumps[index], policy.known);
    for (const Family& family : evidence.dumps[index].families) {
      old_by_type[family.type] =
          std::min(old_by_type[family.type] + family.old_loaders, kLargestCount);
      for (const Holding& holding : family.holdings) {
        const std::string known = acceptance.reason_for(holding.pin);
        PinRecord& record = by_key[{family.type, holding.route, known}];
        if (record.sightings.empty()) record = {family.type, holding.route, known, blank};
        record.sightings[index].holdings.emplace_back(&family, &holding);
        record.shown = index;
      }
    }
    for (auto& [key, record] : by_key) {
      list_loaders(record.sightings[index], evidence);
      record.sightings[index].old_of_type = old_by_type[record.type];
    }
  }
  std::vector<PinRecord> records;
  for (auto& [key, record] : by_key) {
    give_ruling(record, evidence, policy);
    records.push_back(std::move(record));
  }
  return records;
}

void rule_at_the_end(std::vector<PinRecord>& records, const Evidence& evidence,
                     const Policy& policy) {
  for (PinRecord& record : records) {
    const bool is_pending = record.ruling >= Ruling::kNeedsIterations && !is_leak(record.ruling);
    if (is_pending && PinJudge(record, evidence, policy).is_leak_at_the_end())
      record.ruling = Ruling::kGrows;
  }
}

}  // namespace leakloop::verdict
