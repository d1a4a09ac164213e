#pragma once

// Where classes come from.

#include <string>
#include <vector>

#include "analyzers/heap/graph.h"

namespace leakloop::heap {

bool is_jdk_class(const Graph& graph, ClassId id);

// By its name alone, where the dump does not have the class.
bool is_jdk_class(const Graph& graph, const std::string& name);

// The JDK's feature release, such as 17.
int release_of_jdk(const Graph& graph);

// The name of the jar, folder or web app; "JDK"; or empty.
std::string source_of(const Graph& graph, ClassId id);

// The URL of the class's jar or folder, or kNull; and those in which a loader looks.
NodeId code_source_of(const Graph& graph, ClassId id);
std::vector<NodeId> class_path_of(const Graph& graph, LoaderId loader);

// The last part of a URL's path, or the web app that the path lies in.
std::string short_name_of_url(const Graph& graph, NodeId url);

}  // namespace leakloop::heap
