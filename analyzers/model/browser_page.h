#pragma once

#include <string>
#include <vector>

#include "analyzers/model/table.h"

namespace leakloop {

// One page of `serve`. Its tables hold this page's rows; `left_out` counts those after them.
struct BrowserPage {
  std::string heading;
  std::vector<Table> tables;
  bool is_searchable = false;
};

}  // namespace leakloop
