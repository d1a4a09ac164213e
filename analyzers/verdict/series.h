#pragma once

// Arithmetic on one measure of the samples.

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

using Measure = std::function<int64_t(const Sample&)>;
using Series = std::vector<int64_t>;

// One value for each kept sample after the warm-up whose commands succeeded. Nobody knows how much
// of its work a failed iteration did, so a rise across one is left out, and the later values are
// lowered by it.
Series after_warmup(const Evidence& evidence, const Measure& measure);

// The fewest samples in each third of a series that can show growth.
constexpr size_t kLeastWindow = 2;

// The lowest value in each third of a series. Garbage raises the peaks; a leak raises the floor.
struct Floors {
  explicit Floors(std::span<const int64_t> values);

  bool rise_twice() const { return lowest[0] < lowest[1] && lowest[1] < lowest[2]; }
  int64_t least_rise() const { return std::min(lowest[1] - lowest[0], lowest[2] - lowest[1]); }

  std::array<int64_t, 3> lowest{};
  size_t window = 0;  // Zero if there are fewer than three values.
};

// Least squares, for each step of the series.
double slope(std::span<const int64_t> values);

// The slope of a measure after the warm-up, for each iteration.
double rate_of(const Evidence& evidence, const Measure& measure);

// The same over the whole run or, since growth may start late, over its second half. It is zero
// unless the floor rises by `least_rise` from each third of that stretch to the next.
double steady_growth(const Evidence& evidence, const Resource& resource, int64_t least_rise);

}  // namespace leakloop::verdict
