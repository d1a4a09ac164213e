#pragma once

#include <span>
#include <string>

#include "analyzers/model/result.h"
#include "reports/page.h"

namespace leakloop::reports {

// Maps values to percent of a chart's width or height, and labels round ones.
class Axis {
 public:
  static Axis horizontal(double low, double high);

  // It goes from zero to a round value, and its percents count from the top.
  static Axis vertical(double high, bool in_bytes);

  double percent(double value) const;
  std::string at(double value) const;  // The percent, for an attribute.
  Views ticks() const;

 private:
  Axis(double low, double high, bool in_bytes);

  double low_;
  double high_;
  double step_ = 1;
  double unit_ = 1;  // Of the labels.
  std::string unit_name_;
  bool is_vertical_ = false;
};

// What charts by iteration have in common: the ticks, the warm-up and a mark for each dump.
struct Timeline {
  std::optional<int> warmup_end;
  std::vector<int> dumps;
};

Timeline timeline_of(const TargetResult& target, int warmup);
Fields fields_of(const Timeline& timeline, const Axis& x);

}  // namespace leakloop::reports
