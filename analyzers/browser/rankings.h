#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "analyzers/heap/dominators.h"

namespace leakloop::browser {

// Lists of objects, the one that retains most first. A list may have millions of entries, so the
// long ones are sorted once, and no page has to wait for that.
class Rankings {
 public:
  Rankings(const heap::Graph& graph, const heap::DominatorTree& tree);

  // The classes of one name count as one, whichever loaders defined them.
  struct Namesakes {
    std::vector<heap::ClassId> classes;
    std::span<heap::NodeId> instances;
  };

  // Null if no class has that name.
  const Namesakes* named(std::string_view name) const;

  // Valid until the next call.
  std::span<const heap::NodeId> children_of(heap::DominatorTree::Place place);

 private:
  void rank_instances(const heap::Graph& graph);
  std::vector<heap::NodeId> ranked_children(heap::DominatorTree::Place place) const;
  void rank(std::span<heap::NodeId> nodes) const;

  const heap::DominatorTree& tree_;
  boost::unordered_flat_map<std::string_view, Namesakes> by_name_;
  FlatArray<heap::NodeId> instances_;
  std::map<heap::DominatorTree::Place, std::vector<heap::NodeId>> long_lists_of_children_;
  std::vector<heap::NodeId> latest_children_;
};

}  // namespace leakloop::browser
