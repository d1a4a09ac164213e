#include "reports/chart.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "support/text.h"

namespace leakloop::reports {
namespace {

constexpr size_t kBuckets = 500;
constexpr size_t kColours = 6;
constexpr size_t kMostMarks = 40;

// Maps values to percent, between round numbers.
class Axis {
 public:
  Axis(double low, double high, bool in_bytes) : in_bytes_(in_bytes) {
    const double rough = std::max((high - low) / 4, 1.0);
    const double unit = in_bytes ? std::pow(1024, std::floor(std::log2(rough) / 10)) : 1;
    const double decade = unit * std::pow(10, std::floor(std::log10(rough / unit)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * decade >= rough) step_ = factor * decade;
    }
    low_ = std::floor(low / step_) * step_;
    high_ = std::max(std::ceil(high / step_) * step_, low_ + step_);
  }

  double percent(double value) const { return 100 * (value - low_) / (high_ - low_); }

  Views ticks() const {
    Views ticks;
    for (int index = 0; low_ + index * step_ <= high_; ++index) {
      const double value = low_ + index * step_;
      ticks.emplace_back(
          Fields{{"at", fmt::format("{:.2f}", percent(value))},
                 {"text", in_bytes_ ? format_bytes(value) : fmt::format("{:.0f}", value)}});
    }
    return ticks;
  }

 private:
  bool in_bytes_;
  double step_ = 1;
  double low_ = 0;
  double high_ = 1;
};

// Keeps the lowest and the highest point of each stretch, so that no spike is lost.
std::string polyline(std::span<const Chart::Point> points, const Axis& x, const Axis& y) {
  std::string text;
  const auto add = [&](const Chart::Point& point) {
    text += fmt::format("{:.2f},{:.2f} ", x.percent(point.x), 100 - y.percent(point.y));
  };
  const size_t stretch = (points.size() + kBuckets - 1) / kBuckets;
  for (size_t begin = 0; begin < points.size(); begin += stretch) {
    const auto part = points.subspan(begin, std::min(stretch, points.size() - begin));
    const auto [low, high] = std::ranges::minmax_element(part, {}, &Chart::Point::y);
    add(*std::min(low, high));
    if (low != high) add(*std::max(low, high));
  }
  return text;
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
  const Axis x(left, right, false);
  const Axis y(0, top * 1.05, chart.in_bytes);

  Views lines;
  for (const Chart::Line& line : chart.lines) {
    lines.emplace_back(Fields{{"label", shown(line.label)},
                              {"has_label", !line.label.empty()},
                              {"colour", std::to_string(line.colour % kColours)},
                              {"is_dashed", line.is_dashed},
                              {"points", polyline(line.points, x, y)}});
  }
  Views marks;
  double last_label = -100;
  for (const Chart::Mark& mark :
       std::span(chart.marks).last(std::min(chart.marks.size(), kMostMarks))) {
    const double at = x.percent(mark.x);
    const bool has_room = at - last_label > 12;
    if (has_room) last_label = at;
    marks.emplace_back(
        Fields{{"at", fmt::format("{:.2f}", at)}, {"label", shown(has_room ? mark.label : "")}});
  }
  const double warmup = chart.warmup_end ? std::min(100.0, x.percent(*chart.warmup_end)) : 0;
  return Fields{{"heading", shown(chart.title)},
                {"x_name", chart.x_name},
                {"x_ticks", x.ticks()},
                {"y_ticks", y.ticks()},
                {"lines", lines},
                {"marks", marks},
                {"warmup", warmup > 0 ? View(fmt::format("{:.2f}", warmup)) : View(false)}};
}

}  // namespace leakloop::reports
