#pragma once

// What fixing a leak would free.

#include <vector>

#include "analyzers/heap/severance.h"
#include "analyzers/pins/culprits.h"
#include "analyzers/pins/leftovers.h"

namespace leakloop::pins {

// Objects outside the old leftovers that go when a node inside goes.
struct Dependents {
  heap::NodeId owner = heap::kNull;
  int64_t bytes = 0;
};

// What the fix of one pin takes away: an element of a collection, a field's value, or a thread.
struct Removal {
  heap::Edge edge;
  bool ends_thread =
      false;  // The edge leads to a thread, which nothing can hold once it has ended.
  heap::NodeId owner = heap::kNull;  // The head of the leftover that the pin holds.
};

Removal removal_for(const Leftovers& leftovers, const Attribution& attribution);

// What the cost of a leak is computed from, once the search and its memory are gone.
struct Reach {
  Bitmap outside;  // Strongly reachable without entering an old leftover.
  Bitmap strong;
  std::vector<heap::NodeId> entries;  // Where the old leftovers are entered from outside.
  std::vector<Dependents> dependents;
};

// There are two kinds. A fix frees all that only the removed object holds, such as a shutdown
// hook's access context and through it a whole web app. And the value of a WeakHashMap's entry goes
// with its key, although the map holds it strongly.
std::vector<Dependents> find_dependents(const heap::Graph& graph, const heap::Search& search,
                                        heap::Severance severance, const Reach& reach,
                                        std::vector<Removal> removals);

}  // namespace leakloop::pins
