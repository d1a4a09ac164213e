#include "analyzers/verdict/series.h"

#include <algorithm>
#include <cmath>

namespace leakloop::verdict {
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

// One drop, as when a daemon's soft references expire, lowers the floors and hides a leak that
// goes on. A cache that is flushed now and then looks the same, until the rise since the drop has
// lasted longer than all before it.
Trend read_trend(const std::string& type, std::span<const int64_t> counts, const Policy& policy) {
  using enum Trend::Shape;
  const auto trend_of = [&](std::span<const int64_t> part) {
    return Trend{{type, static_cast<int>(Floors(part).lowest[0]), slope(part)},
                 shape_of(part, policy.tolerance)};
  };
  Trend trend = trend_of(counts);
  const auto fall = std::adjacent_find(counts.rbegin(), counts.rend(), std::less());
  if (trend.shape == kRising || fall == counts.rend()) return trend;
  const auto tail = counts.last(static_cast<size_t>(fall - counts.rbegin()) + 1);
  const auto head = counts.first(counts.size() - tail.size());
  if (tail.size() > head.size() + static_cast<size_t>(policy.warmup)) {
    const Trend since = trend_of(tail);
    return since.shape > trend.shape ? since : trend;
  }
  const bool rises_again = tail.back() - tail.front() >= 2 && !has_levelled_off(tail);
  const bool was_cut_short = tail.size() < counts.size() / 3 && Floors(head).rise_twice();
  if (trend.shape < kUnsettled && (rises_again || was_cut_short)) {
    trend.shape = kUnsettled;
    trend.suspect.baseline = static_cast<int>(counts.back());  // It earns iterations, but no dump.
  }
  return trend;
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
    if (!policy.judges(type)) continue;
    trends.push_back(
        read_trend(type, after_warmup(evidence, policy, loaders_of_type(type)), policy));
    trends.back().last = count.loaders;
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
  constexpr double kNever = 1e8;
  if (left > kNever) return std::nullopt;
  return evidence.last_iteration() + static_cast<int>(std::max(left, 1.0));
}

}  // namespace leakloop::verdict
