#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzers/leaks/diagnosis.h"

namespace leakloop::leaks {

// The number of loaders that each route holds.
using RouteSizes = std::map<std::string, int>;

// What an earlier dump says.
struct RouteHistory {
  RouteSizes sizes;
  std::optional<RouteSizes> allowed;  // If given, only these routes can lead to a loader in use.
};

struct InUse {
  std::set<heap::LoaderId> loaders;
  RouteSizes routes;
};

// The loaders of one family that are not marked stale, and are held in a way in which the old
// ones are not.
InUse find_in_use(std::span<const Diagnosis* const> diagnoses, const Families& families,
                  const RouteHistory& history);

// One pin for each route among the diagnoses of one family; those with more loaders first.
std::vector<Pin> make_pins(std::span<const Diagnosis* const> diagnoses, const LoaderFamily& family,
                           const heap::Graph& graph, const heap::Roots& roots, TrailFinder& trails);

}  // namespace leakloop::leaks
