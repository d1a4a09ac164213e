#include "analyzers/verdict/heap_signs.h"

#include <algorithm>

#include "analyzers/verdict/gains.h"
#include "analyzers/verdict/object_facts.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// What classes gained over their earlier peaks in the latest samples, for each iteration.
struct RecentGains {
  explicit RecentGains(const Evidence& evidence) {
    const std::vector<Sample>& all = evidence.samples.kept();
    const auto judged =
        std::ranges::upper_bound(all, evidence.lives.warmup_end(), {}, &Sample::iteration);
    const auto recent = std::span(all).last(
        std::min<size_t>(static_cast<size_t>(all.end() - judged), kLongestStretch / 2));
    if (recent.size() < 2) return;
    mean = mean_of(recent);
    steady =
        std::min(mean_of(recent.first(recent.size() / 2)), mean_of(recent.last(recent.size() / 2)));
  }

  static double mean_of(std::span<const Sample> samples) {
    double sum = 0;
    for (const Sample& sample : samples) sum += static_cast<double>(sample.heap_gained);
    return sum / static_cast<double>(samples.size());
  }

  double mean = 0;
  double steady = 0;  // The lesser of the two halves' means, so that one step up does not count.
};

}  // namespace

// A histogram counts a direct buffer by its few bytes in the heap, so there the process's memory
// must tell. Growth that comes in bursts has had the time to show by the end of a stretch.
Suspicion suspicion_of(const Evidence& evidence, const Policy& policy) {
  const RecentGains gains(evidence);
  if (gains.mean == 0) return Suspicion::kNone;
  const bool builds = evidence.loop_builds();
  const double allowance = gains::allowance_of(policy, builds);
  const double rate = evidence.iterations() >= stretch_of(policy) ? gains.mean : gains.steady;
  if (!builds || 2 * rate > allowance) return Suspicion::kStrong;
  bool has_other_growth = steady_growth(evidence, kResident, 1) > allowance && gains.steady > 0;
  for (const Resource& resource : {kThreads, kDescriptors}) {
    if (steady_growth(evidence, resource, 1) <= 0) continue;
    if (policy.budgets.contains(std::string(resource.key))) return Suspicion::kStrong;
    has_other_growth = true;
  }
  return has_other_growth || gains.steady >= kBytesWorthANote ? Suspicion::kSlight
                                                              : Suspicion::kNone;
}

std::optional<double> unexamined_growth(const Evidence& evidence, const Policy& policy) {
  const double rate = RecentGains(evidence).steady;
  const bool is_examined = dumps_of_objects(evidence).size() > 1;
  if (is_examined || rate <= gains::allowance_of(policy, evidence.loop_builds()))
    return std::nullopt;
  return rate;
}

// The nodes and keys of a soft or a weak map are strongly held, and are no pin.
std::optional<double> unexplained_growth(const Evidence& evidence, const Policy& policy,
                                         double bytes_of_pins) {
  const std::vector<const DumpFindings*> dumps = dumps_of_objects(evidence);
  if (dumps.size() < 3) return std::nullopt;
  const auto rate_between = [&](size_t first, size_t last, int64_t ObjectFindings::* measure) {
    const auto at = [&](size_t index) {
      return dumps[index]->objects ? *dumps[index]->objects.*measure : 0;
    };
    return PinFacts::Gain{at(last) - at(first), dumps[last]->iteration - dumps[first]->iteration}
        .rate();
  };
  const auto [older, newer] = halves_of(dumps);
  const double before = rate_between(older, newer, &ObjectFindings::live_bytes);
  const double now = rate_between(newer, dumps.size() - 1, &ObjectFindings::live_bytes);
  constexpr double kBytesOfAShadow = 256;
  const double shadows =
      std::max(0.0, rate_between(newer, dumps.size() - 1, &ObjectFindings::shadows));
  const double least =
      std::max({gains::allowance_of(policy, evidence.loop_builds()), kBytesWorthANote,
                2 * (bytes_of_pins + kBytesOfAShadow * shadows)});
  return std::min(before, now) > least ? std::optional(now) : std::nullopt;
}

// While a JVM warms up, its compilers take some hundreds of KiB an iteration, and those of a daemon
// that builds take megabytes. A heap that grows takes a multiple of its growth, for the collector's
// room.
std::optional<double> memory_growth(const Evidence& evidence, double direct_bytes) {
  const double least = evidence.loop_builds() ? 8 << 20 : 256 << 10;
  const Series all = after_warmup(evidence, &Sample::resident);
  const std::span<const int64_t> recent = std::span(all).last(all.size() * 2 / 3);
  const Floors floors(recent);
  if (floors.window < kLeastWindow) return std::nullopt;
  const double rate = static_cast<double>(floors.least_rise()) /
                      static_cast<double>(floors.window) / evidence.samples.stride();
  const double known =
      4 * std::max(0.0, rate_of(evidence, &Sample::heap_used)) +
      2 * (std::max(0.0, rate_of(evidence, &Sample::metaspace_committed)) + direct_bytes);
  if (rate < least + known) return std::nullopt;
  return slope(recent) / evidence.samples.stride();
}

}  // namespace leakloop::verdict
