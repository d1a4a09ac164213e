#pragma once

// What the lives alone suggest. It only schedules dumps: a survivor may well be held softly.

#include <set>
#include <string>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

struct Survivors {
  // Of the loaders made after the warm-up that have a successor, and did not go soon.
  std::set<int> generations;
  // Whether the loaders of some type go soon, but only now and then, so that their count rises and
  // falls; and one of them is as old as "soon" allows. A dump at that moment shows what holds them.
  bool are_at_a_peak = false;
  // Whether a loader from before the end of the warm-up has outlived a later one like it.
  bool has_first_generation = false;
  // A type with two generations that are older than any of its loaders that went; or empty.
  std::string piling_type;
};

Survivors survivors_of(const Evidence& evidence, const Policy& policy);

// The old loaders that pile up, of the types and families that the policy ignores.
std::vector<remark::Ignored> ignored_piles(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
