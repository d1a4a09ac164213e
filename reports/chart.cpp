#include "reports/chart.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

constexpr size_t kMostPoints = 1024;
constexpr size_t kColours = 6;

// Keeps the lowest and the highest point of each stretch, so that no spike is lost.
std::vector<Chart::Point> thinned(std::span<const Chart::Point> points) {
  if (points.size() <= kMostPoints) return {points.begin(), points.end()};
  std::vector<Chart::Point> kept;
  const size_t stretch = (2 * points.size() + kMostPoints - 1) / kMostPoints;
  for (size_t begin = 0; begin < points.size(); begin += stretch) {
    const auto part = points.subspan(begin, std::min(stretch, points.size() - begin));
    const auto [low, high] = std::ranges::minmax_element(part, {}, &Chart::Point::y);
    kept.push_back(*std::min(low, high));
    if (low != high) kept.push_back(*std::max(low, high));
  }
  if (kept.back().x != points.back().x) kept.push_back(points.back());
  return kept;
}

View view_of_line(const Chart::Line& line, const Axis& x, const Axis& y, bool in_bytes) {
  std::string drawn;
  std::string values;
  for (const Chart::Point& point : thinned(line.points)) {
    drawn += fmt::format("{},{} ", x.at(point.x), y.at(point.y));
    values += fmt::format("{}{:.0f}:{:.0f}", values.empty() ? "" : " ", point.x, point.y);
  }
  const double last = line.points.empty() ? 0 : line.points.back().y;
  return Fields{{"label", shown_unless_empty(line.label)},
                {"colour", std::to_string(line.colour % kColours)},
                {"is_dashed", line.is_dashed},
                {"points", drawn},
                {"values", values},
                {"last", in_bytes ? format_bytes(last) : with_separators(std::llround(last))}};
}

}  // namespace

View view_of(const Chart& chart) {
  double left = HUGE_VAL;
  double right = 0;
  double top = 0;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) {
      left = std::min(left, point.x);
      right = std::max(right, point.x);
      top = std::max(top, point.y);
    }
  }
  left = std::min(left, right);
  right = std::max(right, left + 1);
  const Axis x = Axis::horizontal(left, right);
  const Axis y = Axis::vertical(top, chart.in_bytes);

  Views lines;
  for (const Chart::Line& line : chart.lines) {
    if (!line.points.empty() || line.is_dashed)
      lines.push_back(view_of_line(line, x, y, chart.in_bytes));
  }
  Fields fields = fields_of(chart.timeline, x);
  fields.insert({{"heading", shown(chart.title)},
                 {"x_name", chart.x_name},
                 {"left", fmt::format("{:.0f}", left)},
                 {"right", fmt::format("{:.0f}", right)},
                 {"in_bytes", chart.in_bytes},
                 {"y_ticks", y.ticks()},
                 {"lines", lines}});
  return fields;
}

}  // namespace leakloop::reports
