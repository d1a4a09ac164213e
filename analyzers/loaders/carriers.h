#pragma once

// A loader that only other old loaders hold is carried: the parent of a leaked child, say. It goes
// when they go, so it belongs to their finding, by however many paths they hold it.

#include <map>
#include <span>
#include <vector>

#include "analyzers/loaders/families.h"
#include "analyzers/pins/culprits.h"

namespace leakloop::loaders {

class Carriers {
 public:
  Carriers(const heap::Graph& graph, const heap::Roots& roots, const Families& families,
           const heap::Search& search);

  // Notes that the search has stopped at these nodes of a loader's world, coming from the worlds
  // that it opened before. Those that it came to from outside are given with no nodes.
  void add(heap::LoaderId loader, std::span<const heap::NodeId> parked, int round);

  // The edges that are worth a diagnosis. `worlds` holds what is strongly reached only through
  // them, and `direct` has the ways into them from outside.
  std::vector<heap::Edge> entries(const Bitmap& worlds,
                                  std::span<const pins::Diagnosis> direct) const;

  // Those of the entries' diagnoses whose loader is carried, in their order. Where one old loader
  // holds several of a family, that is a leak inside it, and they are not.
  std::vector<const pins::Diagnosis*> select_carried(
      std::span<const pins::Diagnosis> diagnoses) const;

  // Adds the attributions of the carried loaders to those of the others.
  void attribute(std::span<const pins::Diagnosis* const> carried,
                 std::vector<pins::Attribution>& attributions) const;

 private:
  bool is_gated(heap::LoaderId loader) const { return rounds_[index_of(loader)] > 0; }
  heap::LoaderId carrier_of(const pins::Diagnosis& diagnosis) const;
  heap::NodeId last_node_in_a_world(heap::NodeId node) const;
  void add_edges_between_kin(const Bitmap& worlds, std::vector<heap::Edge>& edges) const;
  bool are_generations(heap::LoaderId holder, heap::LoaderId loader) const;
  bool is_pin_by_itself(heap::NodeId holder, heap::LoaderId loader) const;

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const Families& families_;
  const heap::Search& search_;
  std::vector<int>
      rounds_;  // For each loader, when its world was opened; zero if it was not gated.
  std::vector<heap::Edge> carrying_;
  std::vector<heap::NodeId> pinned_;  // The entries of loaders that are held by a pin in a world.
};

}  // namespace leakloop::loaders
