#include "reports/run_charts.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "analyzers/model/loader_types.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

constexpr size_t kMostTypes = 6;
constexpr size_t kMostPiles = 4;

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
  if (!target.forecast || !target.forecast_basis || target.forecast_basis->is_of_container) return;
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

// A level far above a chart's first line would flatten that, so only the legend names it.
void add_level(Chart& chart, const std::string& name, double level, size_t colour) {
  constexpr double kMostHeadroom = 10;
  const std::vector<Chart::Point>& measured = chart.lines.front().points;
  const bool is_near = level <= kMostHeadroom * std::ranges::max(measured, {}, &Chart::Point::y).y;
  const std::string amount =
      chart.in_bytes ? format_bytes(level) : with_separators(std::llround(level));
  Chart::Line line{fmt::format("{} {}{}", name, amount, is_near ? "" : ", far above this chart"),
                   {},
                   colour,
                   true};
  if (is_near) line.points = {{measured.front().x, level}, {measured.back().x, level}};
  chart.lines.push_back(std::move(line));
}

Chart chart_of_pile(const Pin& pin, const Pile& pile, const PinFacts& facts) {
  Chart chart{.title = "What " + pin.suspect + " held",
              .in_bytes = pile.unit == Pile::Unit::kBytes,
              .lines = {{fmt::format("{}, counted at each dump", name_of(pile.unit))}}};
  for (const PinFacts::AtDump& dump : facts.dumps)
    chart.lines.front().points.push_back(
        {static_cast<double>(dump.iteration), static_cast<double>(dump.held)});
  const auto held = static_cast<double>(facts.last().held);
  // A limit is that of one holder, and a route may have several.
  if (const Limit& limit = facts.limit; limit.entries && limit.size > 0)
    add_level(chart, "its limit of",
              held * static_cast<double>(*limit.entries) / static_cast<double>(limit.size), 1);
  if (facts.room)
    add_level(chart, "the heap is full at about", held + static_cast<double>(*facts.room), 3);
  return chart;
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
    chart.lines.push_back({simple_name_of(type), std::move(points), index});
    chart.lines.push_back(std::move(base));
  }
}

}  // namespace

std::vector<Chart> charts_of_piles(const TargetResult& target, const RunResult& run) {
  std::vector<Chart> charts;
  const auto add = [&](const std::string& owner, const std::vector<Pin>& pins) {
    for (const Pin& pin : pins) {
      if (owner != target.name || !pin.pile || !pin.facts || pin.facts->dumps.empty() ||
          charts.size() == kMostPiles)
        continue;
      charts.push_back(chart_of_pile(pin, *pin.pile, *pin.facts));
      charts.back().timeline = timeline_of(target, run.warmup);
    }
  };
  for (const Leak& leak : run.leaks) add(leak.target, leak.pins);
  for (const Note& note : run.notes) add(note.target, note.pins);
  return charts;
}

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
  if (target.caps.heap > 0)
    add_level(charts.back(), "its cap of", static_cast<double>(target.caps.heap), 3);
  std::erase_if(charts, [](const Chart& chart) { return chart.lines.empty(); });
  for (Chart& chart : charts) chart.timeline = timeline_of(target, warmup);
  if (!target.test_samples.empty()) {
    std::ranges::rotate(charts, charts.end() - 1);
    charts.front().title = "Heap after each test class";
    for (Chart& chart : charts) chart.x_name = "sample";
  }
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
