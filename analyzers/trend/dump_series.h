#pragma once

// Puts a series of dumps through the tracer and the rule, as if each were an iteration of a run.

#include <vector>

#include "analyzers/classes/code_places.h"
#include "analyzers/heap/graph.h"
#include "analyzers/model/leak.h"
#include "analyzers/verdict/evidence.h"

namespace leakloop::trend {

class DumpSeries {
 public:
  explicit DumpSeries(classes::CodePlaces code) : code_(std::move(code)) {}

  // Takes the dumps in the order of their times.
  void add(const heap::Graph& graph, bool is_last);

  // What grows, and has no limit. Nothing more can be waited for, so a doubt counts as growth.
  std::vector<Leak> leaks() const;

 private:
  classes::CodePlaces code_;
  verdict::Evidence evidence_{"", 0, 0};
  std::vector<size_t> old_loaders_;  // How many each dump has.
  std::vector<Leak> of_loaders_;
};

}  // namespace leakloop::trend
