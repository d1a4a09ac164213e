#include "reports/axis.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "reports/wording.h"

namespace leakloop::reports {

// The step is 1, 2 or 5 times a power of ten, in a unit in which it is a whole number.
Axis::Axis(double low, double high, bool in_bytes) : low_(low), high_(std::max(high, low + 1)) {
  constexpr std::array kUnits{" B", " KiB", " MiB", " GiB", " TiB"};
  const double rough = std::max((high_ - low_) / 5, 1.0);
  size_t power = 0;
  for (; in_bytes && power + 1 < kUnits.size() && rough > 500 * unit_; ++power) unit_ *= 1024;
  if (in_bytes) unit_name_ = kUnits.at(power);
  const double decade = unit_ * std::pow(10, std::max(0.0, std::floor(std::log10(rough / unit_))));
  for (const double factor : {10, 5, 2, 1}) {
    if (factor * decade >= rough) step_ = factor * decade;
  }
}

Axis Axis::horizontal(double low, double high) { return {low, high, false}; }

Axis Axis::vertical(double high, bool in_bytes) {
  Axis axis(0, high, in_bytes);
  axis.high_ = std::ceil(axis.high_ / axis.step_) * axis.step_;
  axis.is_vertical_ = true;
  return axis;
}

double Axis::percent(double value) const {
  const double share = std::clamp((value - low_) / (high_ - low_), 0.0, 1.0);
  return 100 * (is_vertical_ ? 1 - share : share);
}

std::string Axis::at(double value) const { return fmt::format("{:.2f}", percent(value)); }

Views Axis::ticks() const {
  Views ticks;
  for (auto index = std::llround(std::ceil(low_ / step_));
       static_cast<double>(index) * step_ <= high_; ++index) {
    const double value = static_cast<double>(index) * step_;
    ticks.emplace_back(Fields{
        {"at", at(value)},
        {"text", index == 0 ? "0" : with_separators(std::llround(value / unit_)) + unit_name_}});
  }
  return ticks;
}

Timeline timeline_of(const TargetResult& target, int warmup) {
  Timeline timeline{target.first_iteration + warmup};
  for (const DumpRecord& dump : target.dumps) {
    if (dump.iteration >= target.first_iteration) timeline.dumps.push_back(dump.iteration);
  }
  return timeline;
}

Fields fields_of(const Timeline& timeline, const Axis& x) {
  constexpr size_t kMostMarks = 40;
  constexpr double kLabelPercent = 12;
  Views marks;
  double next_label =
      HUGE_VAL;  // Labels are placed from the right, since the newest dump matters most.
  for (size_t index = timeline.dumps.size(); index-- > 0 && marks.size() < kMostMarks;) {
    const int iteration = timeline.dumps[index];
    const bool has_room = next_label - x.percent(iteration) > kLabelPercent;
    if (has_room) next_label = x.percent(iteration);
    marks.emplace_back(
        Fields{{"at", x.at(iteration)}, {"label", has_room ? with_separators(iteration) : ""}});
  }
  const bool shows_warmup = timeline.warmup_end && x.percent(*timeline.warmup_end) > 0;
  return {{"x_ticks", x.ticks()},
          {"marks", marks},
          {"has_marks", !marks.empty()},
          {"warmup", shows_warmup ? View(x.at(*timeline.warmup_end)) : View(false)}};
}

}  // namespace leakloop::reports
