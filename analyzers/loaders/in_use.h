#pragma once

#include <set>
#include <span>

#include "analyzers/loaders/families.h"
#include "analyzers/pins/diagnosis.h"

namespace leakloop::loaders {

// Guesses which loaders of one family are still in use, for a dump that comes with no lives.
//
// A host refers to the generation in use through a field that holds no other, while a leak's field
// holds many. So the diagnoses are grouped by route, and a route counts as the host's if it holds
// one or two loaders of which none is stale. Plain fields are preferred: a thread or a registry may
// hold a single loader because that one has leaked.
std::set<heap::LoaderId> guess_in_use(std::span<const pins::Diagnosis* const> diagnoses,
                                      const Families& families);

}  // namespace leakloop::loaders
