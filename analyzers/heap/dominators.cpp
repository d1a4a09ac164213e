// The Semi-NCA algorithm of Georgiadis, on flat arrays and without recursion.

#include "analyzers/heap/dominators.h"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "analyzers/support/bitmap.h"
#include "analyzers/support/parallel.h"
#include "analyzers/support/progress.h"

namespace leakloop::heap {
namespace {

// A node's number in depth-first order. The artificial root has 0.
using Number = uint32_t;

constexpr size_t kLookAhead = 16;
constexpr size_t kPieceSize = 65536;

struct DepthFirstTree {
  FlatArray<Number> numbers;  // By node; the rest is by number.
  FlatArray<NodeId> nodes;
  FlatArray<Number> parents;
  Number size = 1;
};

// The stack holds edges that are still to be tried, so a row is read only once.
DepthFirstTree search_depth_first(const Graph& graph, std::span<const NodeId> roots) {
  const size_t limit = graph.node_limit();
  DepthFirstTree tree{FlatArray<Number>(limit), FlatArray<NodeId>(limit), FlatArray<Number>(limit)};
  Bitmap seen(limit);
  seen.set(kNull);
  struct Pending {
    NodeId node;
    Number parent;
  };
  std::vector<Pending> stack;
  stack.reserve(roots.size());
  for (const NodeId root : roots) stack.push_back({root, 0});
  while (!stack.empty()) {
    const Pending next = stack.back();
    stack.pop_back();
    if (seen.test(next.node)) continue;
    seen.set(next.node);
    const Number number = tree.size++;
    tree.numbers[next.node] = number;
    tree.nodes[number] = next.node;
    tree.parents[number] = next.parent;
    graph.for_each_strong(next.node, [&](NodeId target) {
      graph.prefetch_start(target);
      if (!seen.test(target)) stack.push_back({target, number});
    });
    if (number % kPieceSize == 0) report_progress("ordering", number, limit);
  }
  return tree;
}

// An edge from a lower number bounds its target's semidominator at once. The others need the
// forest, and are kept by target.
struct Predecessors {
  FlatArray<Number> semis;
  FlatArray<uint32_t> starts;
  FlatArray<Number> later;
};

// Visits the edges between numbered nodes on several threads, except those into GC roots.
template <class Prefetch, class Visit>
void for_each_edge(const Graph& graph, const DepthFirstTree& tree, const Bitmap& is_root,
                   Prefetch prefetch, Visit visit) {
  parallel_for_pieces(graph.node_limit(), 1024, [&](size_t, size_t begin, size_t end) {
    std::vector<Edge> edges;
    for (auto node = static_cast<NodeId>(begin); node < end; ++node) {
      if (tree.numbers[node] == 0) continue;
      graph.for_each_strong(node, [&](NodeId target) {
        if (!is_root.test(target)) edges.push_back({tree.numbers[node], target});
      });
    }
    for (Edge& edge : edges) edge.to = tree.numbers[edge.to];
    for (size_t index = 0; index < edges.size(); ++index) {
      if (index + kLookAhead < edges.size()) prefetch(edges[index + kLookAhead]);
      visit(edges[index].from, edges[index].to);
    }
  });
}

Predecessors find_predecessors(const Graph& graph, const DepthFirstTree& tree,
                               std::span<const NodeId> roots) {
  constexpr auto kRelaxed = std::memory_order_relaxed;
  Predecessors found{FlatArray<Number>(tree.size), FlatArray<uint32_t>(size_t{tree.size} + 1)};
  std::copy_n(tree.parents.data(), tree.size, found.semis.data());
  Bitmap is_root(graph.node_limit());
  is_root.set(kNull);
  for (const NodeId root : roots) {
    is_root.set(root);
    found.semis[tree.numbers[root]] = 0;
  }
  const auto prefetch = [&](Edge edge) {
    (edge.from < edge.to ? found.semis : found.starts).prefetch(edge.to);
  };
  for_each_edge(graph, tree, is_root, prefetch, [&](Number from, Number to) {
    if (from > to) std::atomic_ref(found.starts[to]).fetch_add(1, kRelaxed);
    if (from >= to) return;
    const std::atomic_ref semi(found.semis[to]);
    Number seen = semi.load(kRelaxed);
    while (from < seen && !semi.compare_exchange_weak(seen, from, kRelaxed)) continue;
  });
  const std::span<uint32_t> starts = found.starts.span();
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  found.later = FlatArray<Number>(starts.back());
  for_each_edge(graph, tree, is_root, prefetch, [&](Number from, Number to) {
    if (from > to) found.later[std::atomic_ref(starts[to]).fetch_sub(1, kRelaxed) - 1] = from;
  });
  return found;
}

// Lowers each node's bound to its semidominator.
void find_semidominators(const DepthFirstTree& tree, Predecessors& predecessors) {
  struct Link {
    Number ancestor;
    Number lowest;  // The lowest semidominator on the way there.
  };
  FlatArray<Link> forest(tree.size);
  std::vector<Number> path;
  const FlatArray<Number>& later = predecessors.later;
  for (Number number = tree.size - 1; number > 0; --number) {
    Number& semi = predecessors.semis[number];
    for (size_t edge = predecessors.starts[number + 1]; edge-- > predecessors.starts[number];) {
      if (edge >= 2 * kLookAhead) forest.prefetch(later[edge - 2 * kLookAhead]);
      if (edge >= kLookAhead) forest.prefetch(forest[later[edge - kLookAhead]].ancestor);
      Number top = later[edge];
      for (; forest[top].ancestor > number; top = forest[top].ancestor) path.push_back(top);
      Link link = forest[top];
      for (; !path.empty(); path.pop_back()) {
        link.lowest = std::min(link.lowest, forest[path.back()].lowest);
        forest[path.back()] = link;
      }
      semi = std::min(semi, link.lowest);
    }
    forest[number] = {tree.parents[number], semi};
    if (number % kPieceSize == 0) report_progress("dominators", tree.size - number, tree.size);
  }
}

// Turns each parent into the immediate dominator.
void find_dominators(const Graph& graph, DepthFirstTree& tree, std::span<const NodeId> roots) {
  Predecessors predecessors = find_predecessors(graph, tree, roots);
  find_semidominators(tree, predecessors);
  for (Number number = 1; number < tree.size; ++number) {
    Number& dominator = tree.parents[number];
    while (dominator > predecessors.semis[number]) dominator = tree.parents[dominator];
  }
}

}  // namespace

DominatorTree::DominatorTree(const Graph& graph, std::span<const NodeId> roots) {
  DepthFirstTree tree = search_depth_first(graph, roots);
  find_dominators(graph, tree, roots);
  const FlatArray<Number>& dominators = tree.parents;

  // A dominator has a lower number, so one pass up counts subtrees and one down places them.
  FlatArray<uint32_t> sizes(tree.size);
  for (Number number = tree.size - 1; number > 0; --number) {
    sizes[dominators[number]] += sizes[number] + 1;
  }
  entries_ = FlatArray<Entry>(tree.size);
  entries_[0].end = tree.size;
  FlatArray<Place>& next_free = sizes;  // Each count is used once, and then makes way.
  next_free[0] = 1;
  for (Number number = 1; number < tree.size; ++number) {
    const Place place = next_free[dominators[number]];
    next_free[dominators[number]] += sizes[number] + 1;
    entries_[place] = {tree.nodes[number], place + sizes[number] + 1, 0};
    next_free[number] = place + 1;
  }

  places_ = std::move(tree.numbers);
  parallel_for_pieces(tree.size - 1, kPieceSize, [&](size_t, size_t begin, size_t end) {
    for (auto place = static_cast<Place>(begin + 1); place <= end; ++place) {
      if (place + 2 * kLookAhead <= end) graph.prefetch_start(node(place + 2 * kLookAhead));
      if (place + kLookAhead <= end) graph.prefetch_row(node(place + kLookAhead));
      places_[node(place)] = place;
      entries_[place].retained = graph.shallow_size(node(place));
    }
  });
  // Sums from each place to the last; a subtree's size is the difference of two.
  for (Place place = tree.size - 1; place > 0; --place)
    entries_[place - 1].retained += retained(place);
  for (Place place = 0; place < tree.size; ++place) {
    if (end(place) < tree.size) entries_[place].retained -= retained(end(place));
  }
}

std::vector<DominatorTree::Place> DominatorTree::largest_children(Place place, size_t most) const {
  const auto is_larger = [&](Place a, Place b) {
    return std::pair(retained(b), node(a)) < std::pair(retained(a), node(b));
  };
  std::vector<Place> largest;  // A heap, with the smallest on top.
  for (Place child = place + 1; child < end(place) && most > 0; child = end(child)) {
    if (largest.size() == most) {
      if (!is_larger(child, largest.front())) continue;
      std::ranges::pop_heap(largest, is_larger);
      largest.pop_back();
    }
    largest.push_back(child);
    std::ranges::push_heap(largest, is_larger);
  }
  std::ranges::sort_heap(largest, is_larger);
  return largest;
}

size_t DominatorTree::child_count(Place place) const {
  size_t count = 0;
  for (Place child = place + 1; child < end(place); child = end(child)) ++count;
  return count;
}

std::vector<uint64_t> DominatorTree::retained_by_group(
    size_t groups, const std::function<size_t(NodeId)>& group_of) const {
  std::vector<uint64_t> sizes(groups);
  std::vector<Place> counted_until(groups);
  for (Place place = 1; place < end(0); ++place) {
    const size_t group = group_of(node(place));
    if (place < counted_until[group]) continue;
    sizes[group] += retained(place);
    counted_until[group] = end(place);
  }
  return sizes;
}

}  // namespace leakloop::heap
