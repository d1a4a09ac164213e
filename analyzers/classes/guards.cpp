#include "analyzers/classes/guards.h"

#include <algorithm>
#include <iterator>

namespace leakloop::classes {
namespace {

// "a, or not a and b" is "a or b". Returns whether `longer` has lost a condition thus.
bool shorten(Way& longer, const Way& other) {
  Way extra;
  std::ranges::set_difference(other, longer, std::back_inserter(extra));
  return extra.size() == 1 && std::erase(longer, opposite_of(extra.front())) > 0;
}

bool simplify_once(Guards& guards) {
  for (auto way = guards.begin(); way != guards.end(); ++way) {
    for (const Way& other : guards) {
      if (&other == &*way) continue;
      if (std::ranges::includes(*way, other)) {
        guards.erase(way);
        return true;
      }
      if (shorten(*way, other)) return true;
    }
  }
  return false;
}

}  // namespace

Guards either(Guards first, const Guards& second) {
  first.insert(first.end(), second.begin(), second.end());
  while (simplify_once(first)) {
  }
  return first;
}

Guards both(const Guards& first, const Guards& second) {
  const auto contradict = [](ConditionId one, ConditionId next) {
    return next == opposite_of(one);
  };
  Guards ways;
  for (const Way& one : first) {
    for (const Way& other : second) {
      Way way;
      std::ranges::set_union(one, other, std::back_inserter(way));
      if (std::ranges::adjacent_find(way, contradict) == way.end()) ways.push_back(std::move(way));
    }
  }
  return either(std::move(ways), {});
}

Way common_conditions(const Guards& guards) {
  Way common = guards.empty() ? Way() : guards.front();
  for (const Way& way : guards)
    std::erase_if(common, [&](ConditionId each) { return !std::ranges::binary_search(way, each); });
  return common;
}

}  // namespace leakloop::classes
