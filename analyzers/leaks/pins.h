#pragma once

#include <set>
#include <span>
#include <vector>

#include "analyzers/leaks/diagnosis.h"

namespace leakloop::leaks {

// For a dump that stands alone: the loaders of one family that are not marked stale, and are held
// in a way in which the old ones are not. A host refers to the generation in use through a field
// that holds no other, so such a route is the sign.
std::set<heap::LoaderId> guess_in_use(std::span<const Diagnosis* const> diagnoses,
                                      const Families& families);

HeldLoader held_loader(heap::LoaderId loader, const Families& families);

// One holding for each route among the diagnoses of one family; those with more loaders first.
std::vector<Holding> make_holdings(std::span<const Diagnosis* const> diagnoses,
                                   const Families& families, const heap::Graph& graph,
                                   const heap::Roots& roots, TrailFinder& trails);

}  // namespace leakloop::leaks
