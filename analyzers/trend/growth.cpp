#include "analyzers/trend/growth.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <boost/math/distributions/students_t.hpp>

#include "analyzers/heap/names.h"
#include "analyzers/verdict/series.h"
#include "support/error.h"

namespace leakloop::trend {
namespace {

constexpr size_t kMostCounts = 500'000'000;

constexpr int64_t kLargeGain = 1 << 20;  // In bytes.

// The chance that a series with no growth in it yields any finding.
constexpr double kFalseAlarms = 0.01;

// The chance of so steep a slope without a trend. Where the deviations from the line follow one
// another, as those of a cache do, there are fewer independent samples than it seems.
double chance_of_slope(const std::vector<int64_t>& counts, double slope) {
  const auto size = static_cast<double>(counts.size());
  double mean = 0;
  for (const int64_t count : counts) mean += static_cast<double>(count) / size;
  double squares = 0;
  double products = 0;
  double previous = 0;
  for (size_t index = 0; index < counts.size(); ++index) {
    const double deviation = static_cast<double>(counts[index]) - mean -
                             slope * (static_cast<double>(index) - (size - 1) / 2);
    squares += deviation * deviation;
    products += deviation * std::exchange(previous, deviation);
  }
  if (squares < 1e-6) return 0;
  // A short series underestimates it, and among thousands some do so by far.
  const double allowance = size < 10 ? 0 : 2 / size + 1 / std::sqrt(size);
  const double correlation = std::clamp(products / squares + allowance, 0.0, 0.95);
  const double inflation = (1 + correlation) / (1 - correlation);
  const double error =
      std::sqrt(inflation * squares / (size - 2) / (size * (size * size - 1) / 12));
  const double freedom = std::min(size - 2, std::max(6.0, size / inflation - 2));
  return cdf(complement(boost::math::students_t(freedom), slope / error));
}

bool is_constant(const std::vector<int64_t>& values) {
  return std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

// How many of the names that go up and down span at least this much. `wobbles` is sorted.
double rivals_of(double rise, const std::vector<int64_t>& wobbles) {
  return static_cast<double>(wobbles.end() - std::ranges::lower_bound(wobbles, std::llround(rise)));
}

// A rise that is no larger than the wobble of many others must be all the more regular.
bool has_proven_slope(const Growth& growth, const std::vector<int64_t>& wobbles, size_t tested) {
  const double rivals =
      rivals_of(growth.slope * static_cast<double>(growth.counts.size() - 1), wobbles);
  const double level =
      kFalseAlarms / static_cast<double>(tested) / (1 + rivals);  // After Bonferroni.
  return growth.counts.size() > 3 && chance_of_slope(growth.counts, growth.slope) < level;
}

// Few snapshots leave a slope too uncertain, but rising at every step is rare too. It is weighed
// against the other names that move as much.
bool rises_beyond_chance(const Growth& growth, const std::vector<int64_t>& wobbles) {
  constexpr int64_t kLeastGain = 100;
  const int64_t gain = growth.counts.back() - growth.counts.front();
  const double rivals = rivals_of(static_cast<double>(gain) / 2, wobbles);
  const double orders =
      std::tgamma(static_cast<double>(std::min<size_t>(growth.counts.size(), 20)) + 1);
  return growth.always_rising && gain >= kLeastGain &&
         (rivals == 0 || (rivals + 1) / orders < 5 * kFalseAlarms);
}

// Every JVM's own classes creep up as it compiles and links.
bool matters(const Growth& growth) {
  const verdict::Floors floors(growth.counts);
  const int64_t gain = growth.counts.back() - growth.counts.front();
  const bool is_drift = heap::has_jdk_name(growth.name) &&
                        gain < std::max<int64_t>(50, growth.counts.front() / 20) &&
                        growth.bytes_slope * static_cast<double>(growth.counts.size()) < kLargeGain;
  // A cache that filled up in the first half has a slope, but no longer rises.
  const double late_slope =
      verdict::slope(std::span(growth.counts).last(std::max<size_t>(2, growth.counts.size() / 2)));
  const bool still_rises = late_slope > growth.slope / 10 || growth.counts.size() < 12;
  return floors.rise_twice() && still_rises && !is_drift &&
         floors.lowest[2] - floors.lowest[0] >= 2;
}

// A few large arrays can leak megabytes, while their number is lost among the thousands of small
// ones that strings bring and take. That number may even fall, or one buffer may grow alone.
bool gains_bytes(const Growth& growth, size_t tested) {
  if (growth.sizes.size() <= 3) return false;
  const verdict::Floors floors(growth.sizes);
  return floors.least_rise() >= kLargeGain / 2 &&
         chance_of_slope(growth.sizes, growth.bytes_slope) <
             kFalseAlarms / static_cast<double>(tested);
}

}  // namespace

std::vector<Growth> find_growth(const Readings& readings) {
  const size_t size = readings.snapshots.size();
  if (size < 3) return {};
  if (size * readings.names().size() > kMostCounts) {
    throw InputError("{} samples of {} names are over the limit of 500 million counts; give fewer",
                     size, readings.names().size());
  }
  const auto count = static_cast<double>(size);
  std::vector<Growth> all(readings.names().size());
  for (size_t index = 0; index < size; ++index) {
    const double weight =
        (static_cast<double>(index) - (count - 1) / 2) / (count * (count * count - 1) / 12);
    for (const Amount& amount : readings.snapshots[index].amounts) {
      Growth& growth = all[amount.name];
      growth.counts.resize(size);
      growth.counts[index] += amount.count;
      if (readings.names()[amount.name].ends_with("[]")) {
        growth.sizes.resize(size);
        growth.sizes[index] += amount.bytes;
      }
      growth.bytes_slope += weight * static_cast<double>(amount.bytes);
    }
  }
  for (size_t name = 0; name < all.size(); ++name) all[name].name = readings.names()[name];
  std::erase_if(all, [](const Growth& growth) {
    return is_constant(growth.counts) && is_constant(growth.sizes);
  });

  std::vector<int64_t> wobbles;
  for (Growth& growth : all) {
    growth.slope = verdict::slope(growth.counts);
    growth.always_rising =
        std::ranges::adjacent_find(growth.counts, std::greater_equal()) == growth.counts.end();
    const auto [low, high] = std::ranges::minmax(growth.counts);
    if (!growth.always_rising) wobbles.push_back(high - low);
  }
  std::ranges::sort(wobbles);
  for (Growth& growth : all) {
    const bool gains_instances = matters(growth) && (rises_beyond_chance(growth, wobbles) ||
                                                     has_proven_slope(growth, wobbles, all.size()));
    growth.gains_bytes = gains_bytes(growth, all.size());
    growth.is_significant = (growth.slope > 0 && gains_instances) || growth.gains_bytes;
  }
  std::erase_if(
      all, [](const Growth& growth) { return !growth.is_significant && !growth.always_rising; });
  const auto likelihood = [](const Growth& growth) {
    return std::tuple(!heap::has_jdk_name(growth.name), !growth.name.ends_with("[]"),
                      growth.bytes_slope, growth.slope);
  };
  std::ranges::sort(all, {}, &Growth::name);
  std::ranges::stable_sort(all, std::greater(), likelihood);
  return all;
}

}  // namespace leakloop::trend
