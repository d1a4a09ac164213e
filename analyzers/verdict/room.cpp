#include "analyzers/verdict/room.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyzers/verdict/series.h"

namespace leakloop::verdict {
namespace {

// Above this share of the heap, collectors thrash and a Gradle daemon quits.
constexpr double kUsableHeapShare = 0.7;
constexpr double kUsableMetaspaceShare = 0.95;
constexpr size_t kRecentSamples = 32;

// The JVM holds committed memory against the cap; a daemon that expires watches what is used.
int64_t Sample::* capped_measure(const Caps& caps) {
  return caps.expires_at > 0 ? &Sample::metaspace_used : &Sample::metaspace_committed;
}

double metaspace_limit(const Caps& caps) {
  return static_cast<double>(caps.metaspace) * (caps.expires_at > 0 ? caps.expires_at : 1);
}

// One largest step is kept in hand, since an iteration also needs room for its garbage. The first
// half of the samples is left out: early iterations also load classes that stay.
double room_below(double limit, int64_t Sample::* measure, const std::vector<Sample>& samples) {
  const auto recent = std::span(samples).last(std::min(kRecentSamples, samples.size() / 2 + 1));
  if (limit == 0 || samples.size() < 3) return HUGE_VAL;
  int64_t largest_step = 0;
  for (size_t index = 1; index < recent.size(); ++index) {
    largest_step = std::max(largest_step, recent[index].*measure - recent[index - 1].*measure);
  }
  const int64_t used = recent.back().*measure;
  const double rate = static_cast<double>(used - recent.front().*measure) /
                      std::max(1, recent.back().iteration - recent.front().iteration);
  return rate > 0 ? (limit - static_cast<double>(used + largest_step)) / rate : HUGE_VAL;
}

}  // namespace

double room_in_iterations(const Evidence& evidence) {
  const Caps& caps = evidence.caps;
  const std::vector<Sample>& samples = evidence.samples.kept();
  const double metaspace = caps.metaspace > 0 ? kUsableMetaspaceShare * metaspace_limit(caps)
                                              : static_cast<double>(caps.machine);
  return std::min(
      room_below(metaspace, capped_measure(caps), samples),
      room_below(kUsableHeapShare * static_cast<double>(caps.heap), &Sample::heap_used, samples));
}

std::optional<Forecast> forecast(const Evidence& evidence) {
  if (evidence.caps.metaspace == 0) return std::nullopt;
  const Series sizes = after_warmup(evidence, capped_measure(evidence.caps));
  if (sizes.size() < 3) return std::nullopt;
  // The early iterations also load classes that stay.
  const double rate = slope(std::span(sizes).subspan(sizes.size() / 3)) / evidence.samples.stride();
  if (rate < 1) return std::nullopt;
  const double left =
      std::ceil((metaspace_limit(evidence.caps) - static_cast<double>(sizes.back())) / rate);
  constexpr double kNever = 1e8;
  if (left > kNever) return std::nullopt;
  return Forecast{evidence.last_iteration() + static_cast<int>(std::max(left, 1.0)),
                  {.is_of_committed = capped_measure(evidence.caps) == &Sample::metaspace_committed,
                   .bytes = sizes.back(),
                   .per_iteration = rate,
                   .limit = std::llround(metaspace_limit(evidence.caps))}};
}

}  // namespace leakloop::verdict
