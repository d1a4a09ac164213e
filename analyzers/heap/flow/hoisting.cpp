#include "analyzers/heap/flow/hoisting.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analyzers/heap/flow/growing_tree.h"
#include "support/bitmap.h"

namespace leakloop::flow {
namespace {

constexpr size_t kLookAhead = 32;

bool holds(Subtree outer, Subtree inner) {
  return outer.first <= inner.first && inner.end <= outer.end;
}

// For each node, the range of places that spans it and its predecessors.
FlatArray<Subtree> span_predecessors(const FlowGraph& graph, const FlatArray<Subtree>& subtrees) {
  auto spans = FlatArray<Subtree>::populated(graph.size());
  std::ranges::copy(subtrees.span(), spans.data());
  for (size_t index = 0; index < graph.arcs.size(); ++index) {
    spans.prefetch(graph.arcs[std::min(index + kLookAhead, graph.arcs.size() - 1)].to);
    const uint32_t place = subtrees[graph.arcs[index].from].first;
    Subtree& span = spans[graph.arcs[index].to];
    span = {std::min(span.first, place), std::max(span.end, place + 1)};
  }
  return spans;
}

FlatArray<Number> find_new_parents(const FlowGraph& graph) {
  const FlatArray<Subtree> subtrees = place_subtrees(graph.parents);
  const FlatArray<Subtree> spans = span_predecessors(graph, subtrees);
  // The climb is in the new tree: what a node has passed by dominates none of its descendants.
  GrowingTree tree(graph.size());
  for (Number number = 1; number < graph.size(); ++number) {
    tree.add(number, graph.parents[number],
             [&](Number above) { return holds(subtrees[above], spans[number]); });
  }
  return std::move(tree).parents();
}

// The nodes whose new parent may not be their dominator.
Bitmap find_doubtful(const FlowGraph& graph, const FlatArray<Number>& new_parents) {
  FlatArray<Number> topmost(graph.size());  // Of the new parents of each node's old descendants.
  std::iota(topmost.data(), topmost.data() + graph.size(), Number{0});
  for (Number number = graph.size() - 1; number > 0; --number) {
    Number& above = topmost[graph.parents[number]];
    above = std::min({above, topmost[number], new_parents[number]});
  }
  Bitmap doubtful(graph.size());
  for (Number number = 1; number < graph.size(); ++number) {
    if (topmost[new_parents[number]] != new_parents[number]) doubtful.set(number);
  }
  return doubtful;
}

}  // namespace

size_t hoist(FlowGraph& graph) {
  FlatArray<Number> new_parents = find_new_parents(graph);
  const Bitmap doubtful = find_doubtful(graph, new_parents);
  const auto is_kept = [&](Arc arc) { return doubtful.test(arc.to); };
  const auto kept = static_cast<size_t>(std::ranges::count_if(graph.arcs.span(), is_kept));
  const size_t dropped = graph.arcs.size() - kept;

  FlatArray<Arc> arcs(kept + doubtful.count());
  std::ranges::copy_if(graph.arcs.span(), arcs.data(), is_kept);
  size_t count = kept;
  doubtful.for_each([&](Number number) {
    const Number parent = graph.parents[number];
    if (parent != new_parents[number]) arcs[count++] = {parent, number};
  });
  arcs.truncate(count);
  graph = {std::move(new_parents), std::move(arcs)};
  return dropped;
}

}  // namespace leakloop::flow
