#include "analyzers/heap/dominators.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "analyzers/heap/flow/dominators.h"
#include "analyzers/heap/numbering.h"
#include "support/error.h"
#include "support/parallel.h"

namespace leakloop::heap {

DominatorTree::DominatorTree(const Graph& graph, std::span<const NodeId> roots) {
  Numbering numbering = number_breadth_first(graph, roots);
  numbers_ = std::move(numbering.numbers);
  try {
    subtrees_ = flow::place_subtrees(flow::find_dominators(std::move(numbering.graph)));
  } catch (const std::length_error& error) {
    throw InputError("{}: {}", graph.dump().name(), error.what());
  }
  const auto size = static_cast<Place>(subtrees_.size());
  entries_ = FlatArray<Entry>(size);
  constexpr size_t kPieceSize = 1 << 20;
  parallel_for_pieces(size, kPieceSize, [&](size_t, size_t begin, size_t end) {
    for (size_t number = begin; number < end; ++number) {
      entries_[subtrees_[number].first] = {numbering.nodes[number], subtrees_[number].end,
                                           uint64_t{numbering.shallow_words[number]} * 8};
    }
  });

  // Sums from each place to the last; a subtree's size is the difference of two.
  for (Place place = size - 1; place > 0; --place) entries_[place - 1].retained += retained(place);
  for (Place place = 0; place < size; ++place) {
    if (end(place) < size) entries_[place].retained -= retained(end(place));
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
