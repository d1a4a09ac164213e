#pragma once

// Lines each pin up with its sightings in earlier dumps. Each is judged by itself, so a cache that
// empties cannot hide a leak beside it, and a pool that fills takes no blame.

#include <string>
#include <vector>

#include "analyzers/verdict/facts.h"
#include "analyzers/verdict/rule.h"

namespace leakloop::verdict {

struct PinRecord {
  std::string type;
  std::string known;                // The reason for which it is accepted; empty if it is not.
  std::vector<Sighting> sightings;  // One for each dump.
  PinFacts facts;
  Ruling ruling = Ruling::kLevelledOff;
  PinState state = PinState::kBounded;
  size_t shown = 0;  // The sighting for reports: the one that convicts, or the last with loaders.

  std::optional<Pin> of_objects;  // For a pin of plain objects, whose sightings are all empty.

  const Sighting& last() const { return sightings.back(); }

  // Whether it is a known leak that still occurs.
  bool is_accepted() const;
  Standing standing() const { return is_accepted() ? Standing::kHarmless : standing_of(ruling); }
  bool is_leak() const { return standing() == Standing::kLeak; }
};

// The pins of all dumps so far. They point into the evidence.
std::vector<PinRecord> pin_records(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
