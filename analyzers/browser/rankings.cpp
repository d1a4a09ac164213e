#include "analyzers/browser/rankings.h"

#include <algorithm>

#include "support/parallel.h"

namespace leakloop::browser {

using namespace heap;
using Place = DominatorTree::Place;

Rankings::Rankings(const Graph& graph, const DominatorTree& tree)
    : tree_(tree), instances_(graph.node_limit()) {
  constexpr size_t kLongList = 20'000;
  side_by_side([&] { rank_instances(graph); },
               [&] {
                 for (Place place = 0; place < tree.end(0); ++place) {
                   if (tree.end(place) - place > kLongList && tree.child_count(place) > kLongList)
                     long_lists_of_children_[place] = ranked_children(place);
                 }
               });
}

void Rankings::rank_instances(const Graph& graph) {
  const ClassTable& classes = graph.classes();
  for (uint32_t index = 0; index < classes.size(); ++index)
    by_name_[classes.all()[index].name].classes.push_back(ClassId{index});
  std::vector<size_t> counts(classes.size());
  for (NodeId node = 1; node < graph.node_limit(); ++node) ++counts[index_of(graph.class_of(node))];

  std::vector<NodeId*> next_place(classes.size());
  NodeId* end = instances_.data();
  for (auto& [name, namesakes] : by_name_) {
    NodeId* begin = end;
    for (const ClassId id : namesakes.classes) {
      next_place[index_of(id)] = end;
      end += counts[index_of(id)];
    }
    namesakes.instances = {begin, end};
  }
  for (NodeId node = 1; node < graph.node_limit(); ++node)
    *next_place[index_of(graph.class_of(node))]++ = node;
  for (const auto& [name, namesakes] : by_name_) rank(namesakes.instances);
}

// A size and its node are packed into one number, so that sorting looks nothing up.
void Rankings::rank(std::span<NodeId> nodes) const {
  std::vector<uint64_t> keys;
  keys.reserve(nodes.size());
  for (const NodeId node : nodes) {
    const uint64_t words = std::min<uint64_t>(tree_.retained_by(node) / 8, UINT32_MAX);
    keys.push_back(((UINT32_MAX - words) << 32) | node);
  }
  std::ranges::sort(keys);
  std::ranges::transform(keys, nodes.begin(),
                         [](uint64_t key) { return static_cast<NodeId>(key); });
}

std::vector<NodeId> Rankings::ranked_children(Place place) const {
  std::vector<NodeId> children;
  for (Place child = place + 1; child < tree_.end(place); child = tree_.end(child))
    children.push_back(tree_.node(child));
  rank(children);
  return children;
}

const Rankings::Namesakes* Rankings::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : &found->second;
}

std::span<const NodeId> Rankings::children_of(Place place) {
  const auto prepared = long_lists_of_children_.find(place);
  if (prepared != long_lists_of_children_.end()) return prepared->second;
  return latest_children_ = ranked_children(place);
}

}  // namespace leakloop::browser
