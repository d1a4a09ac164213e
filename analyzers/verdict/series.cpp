#include "analyzers/verdict/series.h"

#include <algorithm>
#include <utility>

namespace leakloop::verdict {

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

}  // namespace leakloop::verdict
