#include "analyzers/leaks/entry_classes.h"

#include <algorithm>

namespace leakloop::leaks {

using namespace heap;

void EntryClasses::add(std::span<const Hop> hops, LoaderId loader) {
  for (const Hop& hop : hops) {
    if (hop.link->rank < Link::Rank::kContainer || graph_.class_at(hop.edge.from) != kNoClass)
      continue;
    passed_[graph_.class_of(hop.edge.from)][hop.edge.from].insert(loader);
  }
}

void EntryClasses::decide() {
  entry_classes_.clear();
  for (const auto& [type, instances] : passed_) {
    if (is_entry_class(instances)) entry_classes_.insert(type);
  }
}

// Several instances lead to several loaders, and none of them to most of a family's.
bool EntryClasses::is_entry_class(const LoadersByInstance& instances) const {
  std::set<LoaderId> all;
  for (const auto& [instance, loaders] : instances) all.insert(loaders.begin(), loaders.end());
  if (instances.size() < 2 || all.size() < 2) return false;
  const auto by_family = [&](const std::set<LoaderId>& loaders) {
    std::map<const LoaderFamily*, size_t> counts;
    for (const LoaderId loader : loaders) ++counts[families_.of(loader)];
    return counts;
  };
  const auto totals = by_family(all);
  for (const auto& [instance, loaders] : instances) {
    for (const auto& [family, count] : by_family(loaders)) {
      if (count > 1 && 2 * count > totals.at(family)) return false;
    }
  }
  return true;
}

bool EntryClasses::starts_in_entry(const Hop& hop) const {
  return entry_classes_.contains(graph_.class_of(hop.edge.from));
}

}  // namespace leakloop::leaks
