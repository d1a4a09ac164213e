#include "analyzers/model/pile.h"

#include <algorithm>
#include <array>

#include "analyzers/model/named_values.h"

namespace leakloop {
namespace {

constexpr auto kUnitNames = std::to_array<std::string_view>({"entries", "bytes", "threads"});

}  // namespace

Tally tally_of(int64_t route, std::span<const Tally> tallies) {
  const auto found = std::ranges::lower_bound(tallies, route, {}, &Tally::route);
  return found != tallies.end() && found->route == route ? *found : Tally{route};
}

// Either the fullest holder took half of the gain, or the new holders are too few to have done so.
bool accumulates(const Tally& before, const Tally& now) {
  const int64_t gain = now.entries - before.entries;
  const double in_new_holders =
      static_cast<double>(now.holders - before.holders) * static_cast<double>(now.largest);
  return gain > 0 && (2 * (now.largest - before.largest) >= gain ||
                      2 * in_new_holders < static_cast<double>(gain));
}

std::string_view name_of(Pile::Unit unit) { return kUnitNames.at(static_cast<size_t>(unit)); }

std::optional<Pile::Unit> pile_unit_named(std::string_view name) {
  return value_named<Pile::Unit>(kUnitNames, name);
}

}  // namespace leakloop
