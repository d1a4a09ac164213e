#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analyzers/heap/objects.h"
#include "analyzers/loaders/labels.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/views/views.h"

namespace leakloop::views {
namespace {

using namespace heap;
using enum Column::Kind;

std::string type_of(const Graph& graph, LoaderId id) {
  const NodeId node = graph.loader(id).node;
  if (id == kBootLoader) return std::string(kBootLoaderName);
  return node == kNull ? "<loader without a record>" : graph.type_of(node).name;
}

Table tree_of_loaders(const Graph& graph, const DominatorTree& tree,
                      const std::vector<LoaderTotals>& totals, size_t top) {
  std::vector<std::vector<LoaderId>> children(totals.size());
  for (uint32_t index = 1; index < totals.size(); ++index) {
    const NodeId parent = follow_fields(graph, graph.loaders()[index].node, "parent");
    const bool is_loader = parent != kNull && graph.shape_of(parent).kind == Kind::kLoader;
    children[is_loader ? index_of(graph.owner(parent)) : 0].push_back(LoaderId{index});
  }
  Table table{.key = "loaders",
              .title = "Loaders, by parent",
              .columns = {{"depth", kDepth},
                          {"classes", kCount},
                          {"instances", kCount},
                          {"retained_bytes", kBytes, kWorldHeading},
                          {"held"},
                          {"name"}}};
  for (std::vector<std::pair<LoaderId, int64_t>> stack{{kBootLoader, 0}}; !stack.empty();) {
    const auto [id, depth] = stack.back();
    stack.pop_back();
    const LoaderTotals& own = totals[index_of(id)];
    table.rows.push_back({depth, own.classes, own.instances, own.retained,
                          state_of(graph, tree, id), loader_name(graph, id)});
    std::vector<LoaderId>& next = children[index_of(id)];
    std::ranges::stable_sort(next, std::greater(),
                             [&](LoaderId child) { return totals[index_of(child)].retained; });
    for (size_t index = std::min(top, next.size()); index-- > 0;)
      stack.emplace_back(next[index], depth + 1);
  }
  table.left_out = std::ssize(totals) - std::ssize(table.rows);
  return table;
}

Table totals_by_type(const Graph& graph, const DominatorTree& tree,
                     const std::vector<LoaderTotals>& totals) {
  std::map<std::string, size_t> indexes;
  std::vector<size_t> type_indexes;
  std::vector<LoaderTotals> sums;
  for (uint32_t index = 0; index < totals.size(); ++index) {
    type_indexes.push_back(
        indexes.try_emplace(type_of(graph, LoaderId{index}), indexes.size()).first->second);
    sums.resize(indexes.size());
    LoaderTotals& sum = sums[type_indexes.back()];
    ++sum.loaders;
    sum.classes += totals[index].classes;
    sum.instances += totals[index].instances;
  }
  const std::vector<uint64_t> retained = tree.retained_by_group(
      sums.size(), [&](NodeId node) { return type_indexes[index_of(graph.owner(node))]; });
  Table table{.key = "types",
              .title = "Totals by type",
              .columns = {{"loaders", kCount},
                          {"classes", kCount},
                          {"instances", kCount},
                          {"retained_bytes", kBytes, kWorldHeading},
                          {"type"}}};
  for (const auto& [type, index] : indexes) {
    const LoaderTotals& sum = sums[index];
    table.rows.push_back(
        {sum.loaders, sum.classes, sum.instances, static_cast<int64_t>(retained[index]), type});
  }
  std::ranges::stable_sort(table.rows, std::greater(), [](const auto& row) { return row[0]; });
  return table;
}

}  // namespace

std::vector<LoaderTotals> totals_by_loader(const Graph& graph, const DominatorTree& tree) {
  const std::vector<ClassTotal> objects = count_objects(graph.dump());
  const std::vector<uint64_t> retained = tree.retained_by_group(
      graph.loaders().size(), [&](NodeId node) { return index_of(graph.owner(node)); });
  std::vector<LoaderTotals> totals;
  for (const Loader& loader : graph.loaders()) {
    LoaderTotals own{.loaders = 1, .retained = static_cast<int64_t>(retained[totals.size()])};
    for (const ClassId id : loader.classes) {
      own.classes += graph.classes()[id].element_size == 0 ? 1 : 0;
      own.instances += objects[index_of(id)].objects;
    }
    totals.push_back(own);
  }
  return totals;
}

std::string state_of(const Graph& graph, const DominatorTree& tree, LoaderId id) {
  const bool is_strong = is_permanent(graph, id) || tree.place_of(graph.loader(id).node) != 0;
  return fmt::format("{}{}", is_strong ? "strong" : "not strong",
                     loaders::is_marked_stale(graph, id) ? ", stale" : "");
}

std::string loader_name(const Graph& graph, LoaderId loader) {
  const NodeId node = graph.loader(loader).node;
  if (node == kNull) return type_of(graph, loader);
  const std::string label = loaders::label_of(graph, loader);
  return fmt::format("{}{} @ 0x{:x}", type_of(graph, loader),
                     label.empty() ? "" : " (" + label + ")", graph.address_of(node));
}

Tables loaders(const Graph& graph, const DominatorTree& tree, size_t top) {
  const std::vector<LoaderTotals> totals = totals_by_loader(graph, tree);
  return {tree_of_loaders(graph, tree, totals, top), totals_by_type(graph, tree, totals)};
}

}  // namespace leakloop::views
