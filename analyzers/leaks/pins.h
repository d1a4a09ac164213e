#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzers/leaks/diagnosis.h"

namespace leakloop::leaks {

using RouteSet = std::set<std::string>;

// The loaders of one family that are in use: not marked stale, and held in a way in which the old
// ones are not. Each comes with that way. If `allowed` is given, only its routes count.
std::map<heap::LoaderId, RouteSet> find_in_use(std::span<const Diagnosis* const> diagnoses,
                                               const Families& families,
                                               const std::optional<RouteSet>& allowed);

// One pin for each route among the diagnoses of one family; those with more loaders first.
std::vector<Pin> make_pins(std::span<const Diagnosis* const> diagnoses, const LoaderFamily& family,
                           const heap::Graph& graph, const heap::Roots& roots, TrailFinder& trails);

}  // namespace leakloop::leaks
