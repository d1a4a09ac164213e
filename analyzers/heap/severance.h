#pragma once

// Tells what a finished search would still reach if some references were cut, without searching the
// whole heap again.
//
// The search's parents form a tree. Only the nodes below a cut can lose their path, so those are
// marked as lost first. One pass over the other nodes then finds the references into the lost ones,
// and a search from these gives a new path to all that it reaches. Afterwards, a node is lost
// exactly if every path to it is cut, and the parents of each other node lead to a root without a
// cut.

#include <utility>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "analyzers/heap/roots.h"
#include "analyzers/heap/search.h"

namespace leakloop::heap {

class Severance {
 public:
  // `region` holds the nodes that the search has passed. Nothing beyond it is looked at.
  Severance(const Graph& graph, const Roots& roots, Search& search, const Bitmap& region);

  // An edge from kNull stands for all roots at its node.
  void cut(Edge edge);

  // Cuts every path through the node. For a thread, that includes those from its stack.
  void remove(NodeId node);

  // A node whose path was cut, and after it those whose nearest cut that was.
  using Branch = std::vector<NodeId>;

  struct Outcome {
    std::vector<Branch> branches;  // All the nodes that lost their path.
    std::vector<NodeId> saved;     // Those of them that have found another.
  };

  // Works out the cuts since the last call.
  Outcome settle();

  bool is_cut(Edge edge) const { return cut_edges_.contains({edge.from, edge.to}); }
  bool is_lost(NodeId node) const { return lost_.test(node); }

 private:
  std::vector<Branch> lose_branches();
  Branch lose_below(NodeId top);
  std::vector<NodeId> save(const Bitmap& new_losses);
  bool has_ended(const Origin& origin) const;

  const Graph& graph_;
  const Roots& roots_;
  Search& search_;
  const Bitmap& region_;
  Bitmap lost_;
  std::vector<NodeId> tops_;  // Whose paths were cut since the cuts were last settled.
  boost::unordered_flat_set<std::pair<NodeId, NodeId>> cut_edges_;
  boost::unordered_flat_set<NodeId> removed_;
};

}  // namespace leakloop::heap
