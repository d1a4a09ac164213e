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

// The size of a loader's world is not that which the loader object retains, so it has another name.
constexpr const char* kWorldHeading = "world bytes";

struct LoaderTotals {
  int64_t loaders = 0;
  int64_t classes = 0;
  int64_t instances = 0;
  int64_t retained = 0;  // By the loader, its classes and their instances together.
};

std::vector<LoaderTotals> totals_by_loader(const heap::Graph& graph,
                                           const heap::DominatorTree& tree);

// "strong, stale"
std::string state_of(const heap::Graph& graph, const heap::DominatorTree& tree, heap::LoaderId id);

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
