#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"

namespace leakloop {

// The old loaders of one family, and the pins that are blamed for them. A leak of plain objects has
// only its target, its rate, its bytes and its pins, and their culprit as its type and its family.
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

  bool is_of_objects() const { return !pins.empty() && pins.front().pile; }
};

}  // namespace leakloop
