#pragma once

#include <optional>
#include <vector>

#include "analyzers/classes/code_places.h"
#include "analyzers/model/trend_result.h"
#include "support/file.h"

namespace leakloop::trend {

struct Request {
  std::vector<fs::path> files;  // Or folders.
  size_t from = 0;              // The snapshots whose difference is listed, counted from 1.
  size_t to = 0;                // Zero means the first and the last.
  size_t top = SIZE_MAX;
  classes::CodePlaces code;
};

// What grows over a series of files of one kind. It holds one dump in memory at a time.
TrendResult examine(const Request& request);

}  // namespace leakloop::trend
