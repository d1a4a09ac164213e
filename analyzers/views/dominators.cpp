#include <algorithm>

#include <fmt/format.h>

#include "analyzers/heap/objects.h"
#include "analyzers/pins/trail.h"
#include "analyzers/views/views.h"

namespace leakloop::views {
namespace {

using namespace heap;
using enum Column::Kind;
using Place = DominatorTree::Place;

// Below the top level, only the few largest children are of interest.
constexpr size_t kChildrenShown = 5;

Table tree_table(const Graph& graph, const DominatorTree& tree, size_t top, size_t most_depth) {
  Table table{
      .key = "dominators",
      .title = "Dominator tree",
      .columns = {
          {"depth", kDepth}, {"retained_bytes", kBytes}, {"shallow_bytes", kBytes}, {"name"}}};
  std::vector<std::pair<Place, size_t>> stack;
  const auto push_children = [&](Place place, size_t most, size_t depth) {
    const std::vector<Place> children = tree.largest_children(place, most);
    for (size_t index = children.size(); index-- > 0;) stack.emplace_back(children[index], depth);
  };
  push_children(0, top, 0);
  table.left_out = static_cast<int64_t>(tree.child_count(0) - stack.size());
  while (!stack.empty()) {
    const auto [place, depth] = stack.back();
    stack.pop_back();
    table.rows.push_back({static_cast<int64_t>(depth), static_cast<int64_t>(tree.retained(place)),
                          static_cast<int64_t>(graph.shallow_size(tree.node(place))),
                          node_name(graph, tree.node(place))});
    if (depth + 1 < most_depth)
      push_children(place, top == SIZE_MAX ? top : kChildrenShown, depth + 1);
  }
  return table;
}

// Where the size stops passing through one object: a big array, a map's table, a list's head.
std::vector<Place> accumulation_points(const Graph& graph, const DominatorTree& tree) {
  const uint64_t least = tree.retained(0) / 10 + 1;
  std::vector<Place> points;
  for (std::vector<Place> waiting{0}; !waiting.empty();) {
    const Place place = waiting.back();
    waiting.pop_back();
    uint64_t rest = tree.retained(place);
    for (const Place child : tree.largest_children(place, 10)) {
      const bool is_link = place != 0 &&
                           graph.class_of(tree.node(child)) == graph.class_of(tree.node(place)) &&
                           graph.shape_of(tree.node(child)).kind == Kind::kInstance;
      if (tree.retained(child) < least || is_link) continue;
      waiting.push_back(child);
      rest -= tree.retained(child);
    }
    if (place != 0 && rest >= least) points.push_back(place);
  }
  std::ranges::stable_sort(points, std::greater(),
                           [&](Place place) { return tree.retained(place); });
  return points;
}

Table suspects_table(const Graph& graph, const Roots& roots, const DominatorTree& tree) {
  Table table{.key = "suspects",
              .title = "Heap suspects: where a tenth or more of the heap accumulates",
              .columns = {{"retained_bytes", kBytes}, {"percent", kCount}, {"name"}, {"path"}}};
  const std::vector<Place> points = accumulation_points(graph, tree);
  if (points.empty()) return table;
  std::vector<NodeId> goals(points.size());
  std::ranges::transform(points, goals.begin(), [&](Place place) { return tree.node(place); });
  Search search(graph);
  search.stop_at(std::move(goals));
  roots.explore(search);
  pins::TrailFinder trails(graph, roots, search, [](NodeId) { return true; });
  for (const Place place : points) {
    const pins::Trail trail = trails.trail_to(tree.node(place));
    std::string path = roots.describe(trail.origin);
    for (const PathStep& step : steps_of(graph, trail)) path += " -> " + step.via;
    table.rows.push_back({static_cast<int64_t>(tree.retained(place)),
                          static_cast<int64_t>(100 * tree.retained(place) / tree.retained(0)),
                          node_name(graph, tree.node(place)), path});
  }
  return table;
}

}  // namespace

std::string node_name(const Graph& graph, NodeId node) {
  if (graph.shape_of(node).kind == Kind::kLoader) return loader_name(graph, graph.owner(node));
  return fmt::format("{} @ 0x{:x}", describe_node(graph, node), graph.address_of(node));
}

Tables dominators(const Graph& graph, const Roots& roots, const DominatorTree& tree, size_t top,
                  size_t depth) {
  return {suspects_table(graph, roots, tree), tree_table(graph, tree, top, depth)};
}

}  // namespace leakloop::views
