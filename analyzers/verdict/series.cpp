#include "analyzers/verdict/series.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leakloop::verdict {
namespace {

// The slope that is left when the largest step is cut down to a usual one. One step up is no
// growth by the iteration, whatever it does to a line through the samples.
double steady_slope(std::span<const int64_t> values, int64_t least_rise) {
  if (values.size() < 3 * kLeastWindow) return 0;
  Series steps(values.size());
  std::adjacent_difference(values.begin(), values.end(), steps.begin());
  Series sorted(steps.begin() + 1, steps.end());
  std::ranges::sort(sorted);
  // Growth that comes in equal bursts keeps them all, as the second largest is then as large.
  *std::max_element(steps.begin() + 1, steps.end()) =
      std::max<int64_t>(0, sorted[sorted.size() - 2]);
  Series levelled(values.size());
  std::partial_sum(steps.begin(), steps.end(), levelled.begin());
  const int64_t rise = std::min(Floors(values).least_rise(), Floors(levelled).least_rise());
  return rise >= least_rise ? slope(levelled) : 0;
}

}  // namespace

Series after_warmup(const Evidence& evidence, const Measure& measure) {
  Series values;
  int64_t left_out = 0;
  bool follows_failure = false;
  for (const Sample& sample : evidence.samples.kept()) {
    if (sample.iteration <= evidence.lives.warmup_end()) continue;
    const bool ends_gap = std::exchange(follows_failure, sample.failed) && !values.empty();
    if (sample.failed) continue;
    const int64_t value = measure(sample) - left_out;
    if (ends_gap && value > values.back()) {
      left_out += value - values.back();
    } else {
      values.push_back(value);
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

double rate_of(const Evidence& evidence, const Measure& measure) {
  return slope(after_warmup(evidence, measure)) / evidence.samples.stride();
}

double steady_growth(const Evidence& evidence, const Resource& resource, int64_t least_rise) {
  const Series values = after_warmup(evidence, resource.measure);
  return std::max(steady_slope(values, least_rise),
                  steady_slope(std::span(values).last(values.size() / 2), least_rise)) /
         evidence.samples.stride();
}

}  // namespace leakloop::verdict
