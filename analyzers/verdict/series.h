#pragma once

// What the samples alone suggest.

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

using Measure = std::function<int64_t(const Sample&)>;
using Series = std::vector<int64_t>;

Measure loaders_of_type(std::string type);

// One value for each iteration after the warm-up whose commands succeeded.
Series after_warmup(const Evidence& evidence, const Policy& policy, const Measure& measure);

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

// Whether the series has gone without a new high for longer than ever before.
bool has_levelled_off(std::span<const int64_t> values);

struct Trend {
  enum class Shape : uint8_t {
    kFlat,
    kBounded,    // It ends higher than it began, but no longer rises.
    kUnsettled,  // It may have begun to rise.
    kRising,
  };

  Suspect suspect;
  Shape shape = Shape::kFlat;
  int last = 0;
};

// For each type of loader that can leak and is not ignored.
std::vector<Trend> read_trends(const Evidence& evidence, const Policy& policy);

// The iteration at which metaspace will run out, if it has a cap and rises.
std::optional<int> forecast(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
