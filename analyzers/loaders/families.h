#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/model/dump_findings.h"

namespace leakloop::loaders {

struct LoaderFamily {
  std::string type;
  std::string name;  // "java.net.URLClassLoader (plugin.jar)"
  std::vector<heap::LoaderId> members;
};

// Sorts the loaders that can leak into families: the generations of one plugin, script or app.
class Families {
 public:
  // With `pool_strays`, several loaders of one type that resemble no other form one family.
  Families(const heap::Graph& graph, bool pool_strays);

  // By name.
  const std::vector<LoaderFamily>& all() const { return families_; }

  // Null for a loader that cannot leak.
  const LoaderFamily* of(heap::LoaderId loader) const;

  bool is_stale(heap::LoaderId loader) const { return stale_[index_of(loader)]; }

 private:
  std::vector<LoaderFamily> families_;
  std::vector<size_t> family_indexes_;
  std::vector<bool> stale_;
};

// The classes that two or more of the loaders define, the most frequent first.
std::vector<DuplicateClass> duplicate_classes(const heap::Graph& graph,
                                              std::span<const heap::LoaderId> loaders, size_t most);

// Those of `loaders` that define a class which at least two of the others define too.
std::vector<heap::LoaderId> with_duplicate_classes(const heap::Graph& graph,
                                                   std::span<const heap::LoaderId> loaders);

}  // namespace leakloop::loaders
