#pragma once

// The second step of a verdict: one table from the facts about a pin to its ruling. It is the same
// however the run ended. A run that must stop early only has fewer facts.

#include <optional>

#include "analyzers/model/dump_findings.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// What a ruling means for the run. From kNeedsIterations on, the pin is a finding.
enum class Standing : uint8_t {
  kHarmless,
  kInDoubt,          // It does not grow now, but a rare leak would look the same.
  kNeedsIterations,  // It must gain more generations.
  kNeedsLooping,     // Its loaders must grow older while the loop runs.
  kNeedsTime,        // Its loaders must grow older.
  kUndecidable,      // Nothing that a run can do would tell.
  kLeak,
};

Ruling rule_on(const PinFacts& facts, const Policy& policy);
// Whether it gains as a leak does, whatever its limit says.
bool is_growing(const PinFacts& pin);

Standing standing_of(Ruling ruling);
PinState state_of(Ruling ruling, const PinFacts& facts);

// The index of the last dump in which the pin held more than it may, of loaders that were old
// enough.
std::optional<size_t> dump_of_excess(const PinFacts& facts, const Policy& policy);

}  // namespace leakloop::verdict
