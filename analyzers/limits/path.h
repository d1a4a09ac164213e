#pragma once

// A path to something that is held, object by object. A trail will not do here: it folds a list
// inside a map into one collection, and it matters which of the two has the limit.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::limits {

struct Step {
  heap::Edge edge;
  heap::ClassId declarer = heap::kNoClass;  // Of the field, if it is one.
  std::string_view field;
};

Step step_over(const heap::Graph& graph, heap::Edge edge);

struct Path {
  uint32_t held = 0;           // Tells apart the things that are held.
  uint32_t family = 0;         // Of that thing. One entry may rightly hold one of each family.
  bool starts_firmly = false;  // It starts at a class that stays loaded.
  std::vector<Step> steps;     // There is at least one.
};

// What is asked about a holder: the paths of all that it holds, or of a sample.
struct Question {
  std::vector<Path> paths;
  size_t most_of_a_family = 0;     // How many things of one family it holds, in the sample or not.
  bool wants_only_stated = false;  // Only a size or a time is of interest.
  // The things are plain objects, and each path ends as it leaves the holder. Unlike a loader, such
  // an object need not be new in each iteration: it may be one of a fixed set of keys.
  bool is_of_plain_objects = false;
};

}  // namespace leakloop::limits
