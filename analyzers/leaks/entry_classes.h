#pragma once

// A library's cache wraps what it holds in objects of its own, such as Jackson's JavaType. The
// fields of those entries are nothing to fix: the field to blame is the one before them, which
// accumulates. Entries show by their number, since each generation is reached through instances of
// its own.

#include <map>
#include <set>
#include <span>

#include "analyzers/leaks/families.h"
#include "analyzers/leaks/trail.h"

namespace leakloop::leaks {

class EntryClasses {
 public:
  EntryClasses(const heap::Graph& graph, const Families& families)
      : graph_(graph), families_(families) {}

  // Notes the objects through which these hops lead to the loader.
  void add(std::span<const Hop> hops, heap::LoaderId loader);

  // Call this after the last `add`, and before `starts_in_entry`.
  void decide();

  bool starts_in_entry(const Hop& hop) const;

 private:
  using LoadersByInstance = std::map<heap::NodeId, std::set<heap::LoaderId>>;

  bool is_entry_class(const LoadersByInstance& instances) const;

  const heap::Graph& graph_;
  const Families& families_;
  std::map<heap::ClassId, LoadersByInstance> passed_;
  std::set<heap::ClassId> entry_classes_;
};

}  // namespace leakloop::leaks
