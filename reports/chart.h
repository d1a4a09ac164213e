#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/page.h"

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
    bool is_dashed = false;
  };
  struct Mark {
    double x = 0;
    std::string label;
  };

  std::string title;
  bool in_bytes = false;
  std::string x_name = "iteration";
  std::vector<Line> lines;
  std::vector<Mark> marks;
  std::optional<double> warmup_end;
};

// For chart.html. However long a line is, it is drawn with about a thousand points.
View view_of(const Chart& chart);

}  // namespace leakloop::reports
