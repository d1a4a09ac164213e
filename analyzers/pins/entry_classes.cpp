#include "analyzers/pins/entry_classes.h"

#include <algorithm>

namespace leakloop::pins {

using namespace heap;

void EntryClasses::add(std::span<const Hop> hops, LeftoverId leftover) {
  for (const Hop& hop : hops) {
    if (hop.link->rank < Link::Rank::kContainer || graph_.class_at(hop.edge.from) != kNoClass)
      continue;
    passed_[graph_.class_of(hop.edge.from)][hop.edge.from].insert(leftover);
  }
}

void EntryClasses::decide() {
  entry_classes_.clear();
  for (const auto& [type, instances] : passed_) {
    if (is_entry_class(instances)) entry_classes_.insert(type);
  }
}

// Several instances lead to several leftovers, and none of them to most of a family's.
bool EntryClasses::is_entry_class(const HeldByInstance& instances) const {
  std::set<LeftoverId> all;
  for (const auto& [instance, held] : instances) all.insert(held.begin(), held.end());
  if (instances.size() < 2 || all.size() < 2) return false;
  const auto by_family = [&](const std::set<LeftoverId>& held) {
    std::map<FamilyId, size_t> counts;
    for (const LeftoverId leftover : held) ++counts[leftovers_.family_of(leftover)];
    return counts;
  };
  const auto totals = by_family(all);
  for (const auto& [instance, held] : instances) {
    for (const auto& [family, count] : by_family(held)) {
      if (count > 1 && 2 * count > totals.at(family)) return false;
    }
  }
  return true;
}

bool EntryClasses::starts_in_entry(const Hop& hop) const {
  return entry_classes_.contains(graph_.class_of(hop.edge.from));
}

}  // namespace leakloop::pins
