#pragma once

#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/model/lives.h"

namespace leakloop::loaders {

// For each loader, a number that is the higher the older it is: the last serial number among its
// classes. It is zero for a loader without classes.
std::vector<uint32_t> seniority_of_loaders(const heap::Graph& graph);

// Finds the life of each loader of a dump, by the loader's index. It is null for a loader that
// the JVM never listed. `lives` must be as of just after the dump.
//
// No JDK writes into a dump the address by which it lists a loader. But all of them write the
// classes of the newest loader first, so a dump tells the order of its loaders' ages. The oldest
// loader of a type therefore has the oldest life of that type, the next one the next, and so on.
std::vector<const Life*> match_lives(const heap::Graph& graph, const Lives& lives);

}  // namespace leakloop::loaders
