#pragma once

#include <string>
#include <vector>

#include "reports/axis.h"

namespace leakloop::reports {

struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Line {
    std::string label;  // Empty to leave it out of the legend.
    std::vector<Point> points;
    size_t colour = 0;
    bool is_dashed =
        false;  // It was not measured, so no value is read from it. It needs no points.
  };

  std::string title;
  bool in_bytes = false;
  std::string x_name = "iteration";
  std::vector<Line> lines;
  Timeline timeline;
};

// For chart.html. However long a line is, it is drawn with about a thousand points.
View view_of(const Chart& chart);

}  // namespace leakloop::reports
