#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "analyzers/heap/claims.h"
#include "analyzers/heap/graph.h"

namespace leakloop::heap {

// A breadth-first search that can be continued: from more roots, over weaker references, or into
// a loader's world that was gated.
//
// It goes level by level. First all threads claim the unreached successors of their parts of the
// level (claims.h). Then the claims are settled, and the winners form the next level. A node in a
// gated world is reached but not expanded: it is parked until its world is opened.
//
// The invariant is that between two levels, each reached node has a parent that was reached before
// it. Of the parents on one level the lowest id wins, so the result is the same for any number of
// threads.
class Search {
 public:
  explicit Search(const Graph& graph);

  // Starts with `passed` behind it; those nodes get no parent.
  Search(const Graph& graph, Bitmap passed);

  // The search reaches the nodes of this loader's world, but parks there until it is opened.
  void gate(LoaderId loader) { gated_[index_of(loader)] = 1; }
  bool is_gated(LoaderId loader) const { return gated_[index_of(loader)] != 0; }
  void open(std::span<const LoaderId> loaders);

  // From now on, the search ends with the level that reaches the last of these nodes.
  void stop_at(std::vector<NodeId> goals) { goals_ = std::move(goals); }

  void explore(std::span<const Edge> starts);

  // The same, but it leaves these nodes, which it must not have reached yet, for a later call.
  void explore_around(std::span<const NodeId> avoided, std::span<const Edge> starts);

  // From now on, and for the references already passed, referents of this strength count too.
  void follow(Strength strength);

  bool reached(NodeId node) const { return territory_.reached.test(node); }

  // The references of this strength that the search has passed without following them.
  const std::vector<NodeId>& unfollowed(Strength strength) const {
    return references_.at(static_cast<size_t>(strength));
  }

  // The nodes reached and not parked.
  Bitmap passed() const;
  const std::map<LoaderId, std::vector<NodeId>>& parked() const { return parked_; }

  // The parked nodes of all worlds together.
  std::vector<NodeId> parked_nodes() const;

  // The node before this one on a shortest path; kNull for a root.
  NodeId parent(NodeId node) const {
    return territory_.parents[node] == node ? kNull : territory_.parents[node];
  }

  [[gnu::always_inline]] void prefetch_parent(NodeId node) const {
    __builtin_prefetch(&territory_.parents[node]);
  }

  // Gives a node that was reached another path, which need not be a shortest one.
  void reroute(Edge edge) {
    territory_.parents[edge.to] = edge.from == kNull ? edge.to : edge.from;
  }

 private:
  // The nodes in a part of one level at which the search stopped.
  struct Stops {
    std::vector<NodeId> parked;
    std::vector<NodeId> references;  // Whose referent was not followed.
  };

  void run();
  void expand_wide(const Level& level, Level& next);
  void expand(std::span<const NodeId> nodes, Claims& claims, Level& next, Stops& stops) const;
  void mark_reached(const Level& level);
  bool is_at_its_goals() const;
  void note(const Stops& stops);

  const Graph& graph_;
  Territory territory_;
  std::vector<Claims> claims_;   // Of each thread that has taken part.
  std::array<Level, 2> levels_;  // Each run starts from the first.
  std::vector<uint8_t> gated_;
  std::array<bool, kStrengthCount> followed_{true};
  std::map<LoaderId, std::vector<NodeId>> parked_;
  std::array<std::vector<NodeId>, kStrengthCount> references_;
  std::vector<NodeId> goals_;
  size_t reached_count_ = 0;
};

// A bitmap in which every node is set.
Bitmap all_nodes(const Graph& graph);

}  // namespace leakloop::heap
