#include "analyzers/verdict/inquiry.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/verdict/series.h"

namespace leakloop::verdict {
namespace {

constexpr size_t kMostRounds = 3;

bool is_judged(const Family& family, const std::string& type, const Policy& policy) {
  return family.type == type && !matches_any(policy.ignore, family.type, family.name);
}

// The first and the last dump, compared for one suspect.
class Comparison {
 public:
  Comparison(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
             const Policy& policy)
      : suspect_(suspect), evidence_(evidence), policy_(policy), later_(inquiry.dumps.back()) {
    if (inquiry.post_mortem) return;
    if (policy.mode == Mode::kStrict && evidence.baseline) {
      earlier_ = &*evidence.baseline;
    } else if (inquiry.dumps.size() > 1) {
      earlier_ = &inquiry.dumps.front();
    }
  }

  int strong_in(const DumpFindings& dump) const { return total(dump, &Family::strong); }

  // With no earlier dump, every loader at the baseline is taken to have been strongly held.
  int growth(int Family::* count) const {
    if (earlier_ != nullptr) return total(later_, count) - total(*earlier_, count);
    return total(later_, count) - (count == &Family::strong ? suspect_.baseline : 0);
  }

  int iterations() const {
    const int from = earlier_ != nullptr ? earlier_->iteration : evidence_.origin;
    return static_cast<int>(std::ranges::count_if(evidence_.samples, [&](const Sample& sample) {
      return sample.iteration > from && sample.iteration <= later_.iteration && !sample.failed;
    }));
  }

  std::vector<Leak> leaks() const {
    std::vector<Leak> leaks;
    for (const Family& family : later_.families) {
      if (!is_judged(family, suspect_.type, policy_) || family.suspects == 0) continue;
      const Family* before = earlier_family(family);
      const int gained = family.strong - (before == nullptr ? 0 : before->strong);
      if (gained <= 0) continue;
      Leak leak = leak_of(family);
      leak.target = evidence_.target;
      leak.per_iteration = rate(gained);
      leak.metaspace_bytes = metaspace_of_each() * leak.loaders;
      for (Pin& pin : leak.pins) annotate(pin, before);
      std::ranges::stable_sort(leak.pins, std::greater(), &Pin::growth);
      leaks.push_back(std::move(leak));
    }
    return leaks;
  }

  // Whether a good part of the threads that held loaders in the earlier dump still do, or one of
  // them has gained more.
  bool same_threads_hold() const {
    const std::map<int64_t, int> before = threads_in(*earlier_);
    const std::map<int64_t, int> after = threads_in(later_);
    size_t stayed = 0;
    for (const auto& [thread, loaders] : before) {
      if (!after.contains(thread)) continue;
      if (after.at(thread) - loaders >= kLeastGrowth) return true;
      ++stayed;
    }
    return stayed >= kLeastGrowth && 3 * stayed >= before.size();
  }

  bool has_ignored_family() const {
    return std::ranges::any_of(later_.families, [&](const Family& family) {
      return family.type == suspect_.type && !is_judged(family, suspect_.type, policy_);
    });
  }

 private:
  int total(const DumpFindings& dump, int Family::* count) const {
    int sum = 0;
    for (const Family& family : dump.families) {
      sum += is_judged(family, suspect_.type, policy_) ? family.*count : 0;
    }
    return sum;
  }

  std::map<int64_t, int> threads_in(const DumpFindings& dump) const {
    std::map<int64_t, int> threads;
    for (const Family& family : dump.families) {
      for (const Pin& pin : family.pins) {
        if (!is_judged(family, suspect_.type, policy_) || !pin.threads_may_end) continue;
        for (const auto& [id, loaders] : pin.threads) threads[id] = std::max(threads[id], loaders);
      }
    }
    return threads;
  }

  const Family* earlier_family(const Family& family) const {
    if (earlier_ == nullptr) return nullptr;
    const auto found = std::ranges::find(earlier_->families, family.name, &Family::name);
    return found == earlier_->families.end() ? nullptr : &*found;
  }

  void annotate(Pin& pin, const Family* before) const {
    if (const auto known = policy_.known.find(pin.fingerprint); known != policy_.known.end()) {
      pin.known = known->second;
    }
    if (earlier_ == nullptr) return;
    pin.growth = pin.loaders;
    if (before == nullptr) return;
    const auto same = std::ranges::find(before->pins, pin.route, &Pin::route);
    if (same != before->pins.end()) *pin.growth -= same->loaders;
  }

  // The whole series gives the finer figure, where the dumps bear it out.
  double rate(int gained) const {
    const double span = std::max(1, iterations());
    const double overall = slope(after_warmup(evidence_, policy_, loaders_of_type(suspect_.type)));
    const double slack = earlier_ == nullptr ? 3 : 1;
    return std::abs(overall * span - gained) < slack && overall > 0 ? overall : gained / span;
  }

  int64_t metaspace_of_each() const {
    const auto count_after = [&](int iteration) {
      const LoaderCounts& counts = evidence_.sample_at(iteration).families;
      return counts.contains(suspect_.type) ? counts.at(suspect_.type) : LoaderCount{};
    };
    const LoaderCount first = count_after(evidence_.origin + policy_.warmup);
    const LoaderCount last = count_after(later_.iteration);
    if (last.loaders <= first.loaders) return last.bytes / std::max(1, last.loaders);
    return std::max<int64_t>(0, last.bytes - first.bytes) / (last.loaders - first.loaders);
  }

  const Suspect& suspect_;
  const Evidence& evidence_;
  const Policy& policy_;
  const DumpFindings& later_;
  const DumpFindings* earlier_ = nullptr;
};

// Whether every pin that grew passes the test. False if none grew.
template <class Test>
bool all_growing_pins(const std::vector<Leak>& leaks, const Policy& policy, Test test) {
  bool any = false;
  for (const Leak& leak : leaks) {
    for (const Pin& pin : leak.pins) {
      if (!is_growing(pin, policy)) continue;
      if (!test(pin)) return false;
      any = true;
    }
  }
  return any;
}

bool hangs_on_passing_threads(const Pin& pin) {
  constexpr int kLargePool = 6;
  const auto threads = static_cast<int>(pin.threads.size());
  return pin.threads_may_end && threads > 1 &&
         (2 * threads >= pin.loaders || threads >= kLargePool);
}

Outcome conviction(const Comparison& dumps, const Policy& policy) {
  const auto is_known = [](const Pin& pin) { return !pin.known.empty(); };
  return all_growing_pins(dumps.leaks(), policy, is_known) ? Outcome::kKnown : Outcome::kConvicted;
}

Outcome acquittal(const Comparison& dumps, int least_growth) {
  if (dumps.growth(&Family::unexplained) + dumps.growth(&Family::finalizing) >= least_growth) {
    return Outcome::kUnexplained;
  }
  if (dumps.growth(&Family::soft) > 0) return Outcome::kSoftOnly;
  return dumps.has_ignored_family() ? Outcome::kIgnored : Outcome::kBounded;
}

Outcome trend_outcome(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                      const Policy& policy) {
  const Comparison dumps(inquiry, suspect, evidence, policy);
  const DumpFindings& last = inquiry.dumps.back();
  const DumpFindings& previous = inquiry.dumps[inquiry.dumps.size() - 2];
  const int growth = dumps.growth(&Family::strong);
  const int latest = dumps.strong_in(last) - dumps.strong_in(previous);
  const bool count_rose = count_at(evidence, suspect.type, last.iteration) -
                              count_at(evidence, suspect.type, previous.iteration) >=
                          kLeastGrowth;
  const bool is_on_threads =
      growth > 0 && all_growing_pins(dumps.leaks(), policy, hangs_on_passing_threads);
  if (growth <= 0 || (latest <= 0 && !count_rose && !is_on_threads)) {
    const bool had_its_chance = last.iteration - previous.iteration >= kUsualSpan || count_rose;
    return had_its_chance ? acquittal(dumps, kLeastGrowth) : Outcome::kOpen;
  }
  if (is_on_threads) {
    if (last.seconds < inquiry.dumps.front().seconds + kThreadLifeSeconds) {
      return Outcome::kWaitingForThreads;
    }
    return dumps.same_threads_hold() ? conviction(dumps, policy) : Outcome::kThreadsEnded;
  }
  Series counts = after_warmup(evidence, policy, loaders_of_type(suspect.type));
  const auto later_samples = static_cast<size_t>(evidence.last_iteration() - last.iteration);
  counts.resize(counts.size() - std::min(counts.size(), later_samples));
  // A cache that filled up between the dumps also grew. More rounds tell it from a leak, and find
  // a rare leak among loaders that are held softly.
  if (latest >= kLeastGrowth && !has_levelled_off(counts)) return conviction(dumps, policy);
  if (inquiry.dumps.size() <= kMostRounds) return Outcome::kOpen;
  const bool grew_again = dumps.strong_in(last) > dumps.strong_in(inquiry.dumps[1]);
  return growth >= kLeastGrowth && grew_again ? conviction(dumps, policy)
                                              : acquittal(dumps, kLeastGrowth);
}

}  // namespace

bool is_growing(const Pin& pin, const Policy& policy) {
  return pin.growth.value_or(pin.loaders) > 0 && (policy.mode == Mode::kStrict || pin.loaders > 1);
}

Outcome outcome_of(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                   const Policy& policy) {
  const bool needs_one_dump = inquiry.post_mortem || policy.mode == Mode::kStrict;
  if (needs_one_dump) {
    if (inquiry.dumps.empty()) return Outcome::kOpen;
    const Comparison dumps(inquiry, suspect, evidence, policy);
    // With no warm-up, the baseline may lack even the generation in use.
    const bool lacks_first =
        policy.warmup == 0 && count_at(evidence, suspect.type, evidence.origin) == 0;
    const int least = policy.tolerance + (inquiry.post_mortem || lacks_first ? kLeastGrowth : 1);
    return dumps.growth(&Family::strong) >= least ? conviction(dumps, policy)
                                                  : acquittal(dumps, least);
  }
  const bool fell_back = settling_at(evidence, inquiry.iteration) != nullptr &&
                         count_at(evidence, suspect.type, inquiry.iteration) <=
                             resting_count(suspect.type, evidence, policy);
  if (fell_back) return Outcome::kFellBack;
  if (inquiry.dumps.size() < 2) return Outcome::kOpen;
  return trend_outcome(inquiry, suspect, evidence, policy);
}

bool grew_strongly(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                   const Policy& policy) {
  const Comparison dumps(inquiry, suspect, evidence, policy);
  const bool may_pass_with_threads =
      all_growing_pins(dumps.leaks(), policy, hangs_on_passing_threads) &&
      (inquiry.dumps.back().seconds < inquiry.dumps.front().seconds + kThreadLifeSeconds ||
       !dumps.same_threads_hold());
  return dumps.growth(&Family::strong) >= kUsualSpan && !may_pass_with_threads;
}

std::vector<Leak> leaks_of(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                           const Policy& policy) {
  return Comparison(inquiry, suspect, evidence, policy).leaks();
}

// The lowest that it ever had: any higher one may include loaders that were waiting for their
// release, and would hide a leak among them.
int resting_count(const std::string& type, const Evidence& evidence, const Policy& policy) {
  int lowest = 0;
  for (const Sample& sample : evidence.samples) {
    const int count = loaders_of(sample.families, type);
    if (sample.iteration > evidence.origin && count > 0 && (lowest == 0 || count < lowest))
      lowest = count;
  }
  return lowest + policy.tolerance;
}

const Settling* settling_at(const Evidence& evidence, int iteration) {
  const auto found = std::ranges::find(evidence.settlings, iteration, &Settling::iteration);
  return found == evidence.settlings.end() ? nullptr : &*found;
}

int count_at(const Evidence& evidence, const std::string& type, int iteration) {
  const Settling* settling = settling_at(evidence, iteration);
  return loaders_of(settling != nullptr ? settling->counts : evidence.sample_at(iteration).families,
                    type);
}

bool releases_slowly(const Evidence& evidence, const std::string& type) {
  return std::ranges::any_of(evidence.settlings, [&](const Settling& settling) {
    return loaders_of(settling.counts, type) <
           loaders_of(evidence.sample_at(settling.iteration).families, type);
  });
}

}  // namespace leakloop::verdict
