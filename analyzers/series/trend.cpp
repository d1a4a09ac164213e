#include "analyzers/series/trend.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "analyzers/model/loader_types.h"

namespace leakloop::series {
namespace {

// A leak that starts late never lifts the middle floor of the whole series.
constexpr size_t kRecentIterations = 18;

Trend::Shape shape_of(std::span<const int64_t> counts, int tolerance) {
  using enum Trend::Shape;
  const Floors floors(counts);
  if (floors.window == 0) return kFlat;
  const bool exceeds = counts.back() - floors.lowest[0] > tolerance;
  const bool ends_on_new_high =
      counts.back() == std::ranges::max(counts) &&
      counts.back() > std::ranges::max(counts.first(counts.size() - floors.window));
  const Floors recent(counts.last(std::min(counts.size(), kRecentIterations)));
  if (exceeds && (floors.rise_twice() || (ends_on_new_high && recent.rise_twice()))) return kRising;
  if (exceeds && (floors.lowest[2] > floors.lowest[1] || ends_on_new_high)) return kUnsettled;
  return counts.back() > counts.front() ? kBounded : kFlat;
}

}  // namespace

Measure loaders_of_type(std::string type) {
  return
      [type = std::move(type)](const Sample& sample) { return loaders_of(sample.families, type); };
}

Series after_warmup(const Evidence& evidence, const Policy& policy, const Measure& measure) {
  Series values;
  for (const Sample& sample : evidence.samples) {
    if (sample.iteration > evidence.origin + policy.warmup && !sample.failed) {
      values.push_back(measure(sample));
    }
  }
  return values;
}

Floors::Floors(std::span<const int64_t> values) : window(values.size() / 3) {
  if (window == 0) return;
  lowest = {std::ranges::min(values.first(values.size() - 2 * window)),
            std::ranges::min(values.last(2 * window).first(window)),
            std::ranges::min(values.last(window))};
}

double slope(std::span<const int64_t> values) {
  if (values.size() < 2) return 0;
  const auto count = static_cast<double>(values.size());
  double covariance = 0;
  for (size_t index = 0; index < values.size(); ++index) {
    covariance += (static_cast<double>(index) - (count - 1) / 2) *
                  static_cast<double>(values[index] - values.front());
  }
  return covariance / (count * (count * count - 1) / 12);
}

bool has_levelled_off(std::span<const int64_t> values) {
  size_t last_high = 0;
  size_t longest_wait = 0;
  for (size_t index = 1; index < values.size(); ++index) {
    if (values[index] <= values[last_high]) continue;
    longest_wait = std::max(longest_wait, index - last_high);
    last_high = index;
  }
  return !values.empty() && values.size() - 1 - last_high >= longest_wait;
}

std::vector<Trend> read_trends(const Evidence& evidence, const Policy& policy) {
  std::vector<Trend> trends;
  if (evidence.samples.empty()) return trends;
  for (const auto& [type, count] : evidence.samples.back().families) {
    if (!can_leak(type) || matches_any(policy.ignore, type, type)) continue;
    const Series counts = after_warmup(evidence, policy, loaders_of_type(type));
    const auto baseline = static_cast<int>(Floors(counts).lowest[0]);
    trends.push_back(
        {{type, baseline, slope(counts)}, shape_of(counts, policy.tolerance), count.loaders});
  }
  return trends;
}

std::optional<int> forecast(const Evidence& evidence, const Policy& policy) {
  if (evidence.max_metaspace == 0) return std::nullopt;
  // The JVM holds committed memory against the cap; a daemon that expires watches what is used.
  const bool expires = evidence.expires_at > 0;
  const Series sizes = after_warmup(
      evidence, policy, expires ? &Sample::metaspace_used : &Sample::metaspace_committed);
  if (sizes.size() < 3) return std::nullopt;
  // The early iterations also load classes that stay.
  const double rate = slope(std::span(sizes).subspan(sizes.size() / 3));
  if (rate < 1) return std::nullopt;
  const double limit =
      static_cast<double>(evidence.max_metaspace) * (expires ? evidence.expires_at : 1);
  const double left = std::ceil((limit - static_cast<double>(sizes.back())) / rate);
  return evidence.last_iteration() + static_cast<int>(std::clamp(left, 1.0, 1e9));
}

}  // namespace leakloop::series
