#pragma once

// The questions of `leakloop inspect`, one a file. `top` limits the rows of each table or level.

#include <span>
#include <string>
#include <vector>

#include "analyzers/heap/census.h"
#include "analyzers/heap/dominators.h"
#include "analyzers/heap/roots.h"
#include "analyzers/model/table.h"

namespace leakloop::views {

using Tables = std::vector<Table>;

enum class Grouping : uint8_t { kClass, kPackage, kLoader };

Tables summary(const heap::Dump& dump);

Tables loaders(const heap::Graph& graph, const heap::DominatorTree& tree, size_t top);

Tables duplicates(const heap::Graph& graph, size_t top);

// This one needs no graph.
Tables shallow_histogram(const heap::Dump& dump, Grouping grouping, size_t top);

Tables histogram(const heap::Graph& graph, const heap::DominatorTree& tree, Grouping grouping,
                 size_t top);

Tables dominators(const heap::Graph& graph, const heap::Roots& roots,
                  const heap::DominatorTree& tree, size_t top, size_t depth);

// `followed` are the strengths that count beside the strong one.
Tables paths(const heap::Graph& graph, const heap::Roots& roots, const std::string& class_glob,
             std::span<const heap::Strength> followed, size_t top);

// "java.net.URLClassLoader (plugin.jar) @ 0x7f3a10"
std::string loader_name(const heap::Graph& graph, heap::LoaderId loader);

// "java.util.ArrayList @ 0x7f3a10"
std::string node_name(const heap::Graph& graph, heap::NodeId node);

}  // namespace leakloop::views
