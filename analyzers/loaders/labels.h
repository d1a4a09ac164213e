#pragma once

// What a dump says of a loader itself: what it loaded, and whether its host is done with it.

#include <string>

#include "analyzers/heap/graph.h"

namespace leakloop::loaders {

// What the loader loaded: its name, its jars or, failing both, a package.
std::string label_of(const heap::Graph& graph, heap::LoaderId id);

// Whether its host has closed, stopped or disposed of the loader. False proves nothing.
bool is_marked_stale(const heap::Graph& graph, heap::LoaderId loader);

}  // namespace leakloop::loaders
