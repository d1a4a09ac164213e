#pragma once

// A library's cache wraps what it holds in objects of its own, such as Jackson's JavaType. The
// fields of those entries are nothing to fix: the field to blame is the one before them, which
// accumulates. Entries show by their number, since each generation is reached through instances of
// its own.

#include <map>
#include <set>
#include <span>

#include "analyzers/pins/leftovers.h"
#include "analyzers/pins/trail.h"

namespace leakloop::pins {

class EntryClasses {
 public:
  EntryClasses(const heap::Graph& graph, const Leftovers& leftovers)
      : graph_(graph), leftovers_(leftovers) {}

  // Notes the objects through which these hops lead to the leftover.
  void add(std::span<const Hop> hops, LeftoverId leftover);

  // Call this after the last `add`, and before `starts_in_entry`.
  void decide();

  bool starts_in_entry(const Hop& hop) const;

 private:
  using HeldByInstance = std::map<heap::NodeId, std::set<LeftoverId>>;

  bool is_entry_class(const HeldByInstance& instances) const;

  const heap::Graph& graph_;
  const Leftovers& leftovers_;
  std::map<heap::ClassId, HeldByInstance> passed_;
  std::set<heap::ClassId> entry_classes_;
};

}  // namespace leakloop::pins
