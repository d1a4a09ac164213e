#pragma once

// What fixing a leak would free.

#include <span>
#include <vector>

#include "analyzers/heap/severance.h"
#include "analyzers/leaks/families.h"
#include "analyzers/model/dump_findings.h"

namespace leakloop::leaks {

// The value of a WeakHashMap's entry goes with its key, although the map holds it strongly.
struct WeakValue {
  heap::NodeId key = heap::kNull;
  int64_t bytes = 0;  // That only the entry holds.
};

// What the cost of a leak is computed from, once the search and its memory are gone.
struct Reach {
  Bitmap outside;  // Strongly reachable without entering a suspect's world.
  Bitmap strong;
  std::vector<heap::Edge> entries;  // Where the suspects' worlds are entered from outside.
  std::vector<WeakValue> weak_values;
};

// Those whose entry lies outside the suspects' worlds, and whose key does not.
std::vector<WeakValue> find_weak_values(const heap::Graph& graph, const heap::Search& search,
                                        heap::Severance severance, const Reach& reach);

// For each family, cuts every edge into its suspects' worlds, and counts what is then out of reach.
// `suspects` and `found` are in the order of the families.
void measure_freed(const heap::Graph& graph, const Families& families, const Reach& reach,
                   std::span<const std::vector<heap::LoaderId>> suspects, std::span<Family> found);

}  // namespace leakloop::leaks
