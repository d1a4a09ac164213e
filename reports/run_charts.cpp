#include "reports/run_charts.h"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "analyzers/model/loader_types.h"

namespace leakloop::reports {
namespace {

constexpr size_t kMostTypes = 6;

std::vector<Chart::Point> points_of(const TargetResult& target,
                                    const std::function<int64_t(const Sample&)>& measure) {
  std::vector<Chart::Point> points;
  points.reserve(target.samples.size());
  for (const Sample& sample : target.samples) {
    points.push_back({static_cast<double>(sample.iteration), static_cast<double>(measure(sample))});
  }
  return points;
}

void add_forecast(Chart& chart, const TargetResult& target) {
  if (!target.forecast || !target.forecast_basis) return;
  const ForecastBasis& basis = *target.forecast_basis;
  const Chart::Point last{static_cast<double>(target.samples.back().iteration),
                          static_cast<double>(basis.bytes)};
  // A far end would squeeze the samples into a corner; the legend still names it.
  const double end = std::min<double>(*target.forecast, 3 * last.x);
  const auto limit = static_cast<double>(basis.limit);
  const double reached = std::min(limit, last.y + basis.per_iteration * (end - last.x));
  chart.lines.push_back({fmt::format("forecast: runs out at about iteration {}", *target.forecast),
                         {last, {end, reached}},
                         basis.is_of_committed ? 1U : 0U,
                         true});
  if (end < *target.forecast) return;
  chart.lines.push_back(
      {"limit", {{chart.lines.front().points.front().x, limit}, {end, limit}}, 3, true});
}

// The types that moved most, each against its count at the end of the warm-up.
void add_types(Chart& chart, const TargetResult& target, int warmup_end) {
  const auto settled = std::ranges::lower_bound(target.samples, warmup_end, {}, &Sample::iteration);
  const LoaderCounts& after_warmup =
      settled == target.samples.end() ? target.samples.front().families : settled->families;
  std::map<std::string, int> rises;
  for (const Sample& sample : target.samples) {
    for (const auto& [type, count] : sample.families) {
      if (can_leak(type))
        rises[type] = std::max(rises[type], count.loaders - loaders_of(after_warmup, type));
    }
  }
  std::vector<std::pair<std::string, int>> types(rises.begin(), rises.end());
  std::ranges::stable_sort(types, std::greater(), &std::pair<std::string, int>::second);
  types.resize(std::min(types.size(), kMostTypes));
  for (size_t index = 0; index < types.size(); ++index) {
    const std::string& type = types[index].first;
    auto points =
        points_of(target, [&](const Sample& each) { return loaders_of(each.families, type); });
    const double level = loaders_of(after_warmup, type);
    Chart::Line base{index == 0 ? "count after the warm-up" : "",
                     {{points.front().x, level}, {points.back().x, level}},
                     index,
                     true};
    chart.lines.push_back({type.substr(type.find_last_of(".$") + 1), std::move(points), index});
    chart.lines.push_back(std::move(base));
  }
}

}  // namespace

std::vector<Chart> charts_of(const TargetResult& target, int warmup) {
  if (target.samples.empty()) return {};
  const int warmup_end = target.first_iteration + warmup;
  Chart metaspace{.title = "Metaspace",
                  .in_bytes = true,
                  .lines = {{"used", points_of(target, &Sample::metaspace_used), 0},
                            {"committed", points_of(target, &Sample::metaspace_committed), 1}}};
  add_forecast(metaspace, target);
  Chart loaders{.title = "Loaders by type"};
  add_types(loaders, target, warmup_end);
  std::vector<Chart> charts{std::move(metaspace),
                            std::move(loaders),
                            {.title = "Classes in each iteration",
                             .lines = {{"loaded", points_of(target, &Sample::loaded), 0},
                                       {"unloaded", points_of(target, &Sample::unloaded), 1}}},
                            {.title = "Heap in use",
                             .in_bytes = true,
                             .lines = {{"used", points_of(target, &Sample::heap_used), 0}}}};
  std::erase_if(charts, [](const Chart& chart) { return chart.lines.empty(); });
  for (Chart& chart : charts) chart.timeline = timeline_of(target, warmup);
  return charts;
}

std::vector<Chart> charts_of(const std::vector<std::pair<std::string, const RunResult*>>& runs) {
  std::map<std::string, std::pair<Chart, Chart>> by_target;
  const bool has_one_each =
      std::ranges::all_of(runs, [](const auto& run) { return run.second->targets.size() <= 1; });
  for (size_t index = 0; index < runs.size(); ++index) {
    const auto& [label, run] = runs[index];
    for (const TargetResult& target : run->targets) {
      if (target.samples.empty()) continue;
      auto& [metaspace, loaders] = by_target[has_one_each ? "" : " of " + target.name];
      metaspace.lines.push_back({label, points_of(target, &Sample::metaspace_used), index});
      if (target.samples.back().families.empty()) continue;  // They were not counted.
      loaders.lines.push_back(
          {label,
           points_of(target, [](const Sample& each) { return total_loaders(each.families); }),
           index});
    }
  }
  std::vector<Chart> charts;
  for (auto& [suffix, pair] : by_target) {
    charts.push_back({.title = "Used metaspace" + suffix,
                      .in_bytes = true,
                      .lines = std::move(pair.first.lines)});
    if (pair.second.lines.empty()) continue;
    charts.push_back({.title = "Loaders" + suffix, .lines = std::move(pair.second.lines)});
  }
  return charts;
}

}  // namespace leakloop::reports
