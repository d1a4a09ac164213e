#pragma once

// Where classes and loaders come from.

#include <string>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::leaks {

bool is_jdk_class(const heap::Graph& graph, heap::ClassId id);

// The name of the jar, folder or web app; "JDK"; or empty.
std::string source_of(const heap::Graph& graph, heap::ClassId id);

// The URL of the class's jar or folder, or kNull; and those in which a loader looks.
heap::NodeId code_source_of(const heap::Graph& graph, heap::ClassId id);
std::vector<heap::NodeId> class_path_of(const heap::Graph& graph, heap::LoaderId loader);

// What the loader loaded: its name, its jars or, failing both, a package.
std::string label_of(const heap::Graph& graph, heap::LoaderId id);

// Whether its host has closed, stopped or disposed of the loader. False proves nothing.
bool is_marked_stale(const heap::Graph& graph, heap::LoaderId loader);

}  // namespace leakloop::leaks
