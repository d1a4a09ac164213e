#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"

namespace leakloop {

// The old loaders of one family, and the pins that are blamed for them.
struct Leak {
  std::string target;
  std::string type;
  std::string family;
  int loaders = 0;  // Strongly held, and not in use.
  int in_use = 0;
  int stale = 0;
  std::optional<double> per_iteration;
  // What cutting all pins would free.
  int freed_loaders = 0;
  int64_t freed_classes = 0;
  int64_t retained_bytes = 0;
  std::optional<int64_t> metaspace_bytes;
  std::vector<Pin> pins;
  std::vector<DuplicateClass> duplicates;
};

}  // namespace leakloop
