#pragma once

#include "analyzers/heap/roots.h"
#include "analyzers/model/out_of_memory.h"

namespace leakloop::heap {

// `thread` is the one that ran out of memory.
OutOfMemory describe_error(const Graph& graph, const Thread& thread);

// The share of the heap's cap that was in use. Without a known cap, it is taken to be all.
double fullness_of(const OutOfMemory& error);

}  // namespace leakloop::heap
