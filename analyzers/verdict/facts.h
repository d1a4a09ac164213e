#pragma once

// The first step of a verdict: what is known of a pin. The rule (rule.h) says what follows from it,
// and the plan (planner.h) gets what is still missing.

#include <span>
#include <vector>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

// What one pin held in one dump, over all families of one type of loader. The culprits in one
// registry count together, since a script has another name in each generation; but an accepted
// culprit counts apart, or it would cover the others.
struct Sighting {
  const DumpFindings* dump = nullptr;
  std::vector<HeldLoader> loaders;  // The oldest first. Empty if the pin was not there.
  std::vector<std::pair<const Family*, const Holding*>> holdings;
};

// There is a sighting for each dump of the evidence, and at least one.
PinFacts facts_of(std::span<const Sighting> sightings, const std::string& loader_type,
                  const Evidence& evidence);

// Those of the loaders, which are sorted by age, that were made after this iteration.
std::span<const HeldLoader> made_after(int iteration, std::span<const HeldLoader> loaders);

// The distinct generations of loaders that are sorted by age.
std::vector<int> generations_of(std::span<const HeldLoader> loaders);

}  // namespace leakloop::verdict
