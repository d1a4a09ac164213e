#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "analyzers/heap/flow/flow_graph.h"
#include "analyzers/heap/graph.h"

namespace leakloop::heap {

// The dominator tree over strong references, laid out in preorder. Place 0 is an artificial root
// above the GC roots, and the subtree of a place is the range [place, end(place)).
class DominatorTree {
 public:
  using Place = uint32_t;

  DominatorTree(const Graph& graph, std::span<const NodeId> roots);

  NodeId node(Place place) const { return entries_[place].node; }
  Place end(Place place) const { return entries_[place].end; }
  uint64_t retained(Place place) const { return entries_[place].retained; }

  // Zero for a node that is not strongly reachable.
  Place place_of(NodeId node) const { return subtrees_[numbers_[node]].first; }
  uint64_t retained_by(NodeId node) const {
    return place_of(node) == 0 ? 0 : retained(place_of(node));
  }

  // The largest `most` children, largest first.
  std::vector<Place> largest_children(Place place, size_t most) const;
  size_t child_count(Place place) const;

  // For each group, the size of what its members dominate, each byte counted once.
  std::vector<uint64_t> retained_by_group(size_t groups,
                                          const std::function<size_t(NodeId)>& group_of) const;

 private:
  struct Entry {
    NodeId node;
    Place end;
    uint64_t retained;
  };

  FlatArray<Entry> entries_;
  FlatArray<flow::Number> numbers_;    // By node.
  FlatArray<flow::Subtree> subtrees_;  // By number.
};

}  // namespace leakloop::heap
