#pragma once

// The facts about the pins of plain objects, from the tallies of their routes in each dump.

#include <vector>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

struct ObjectPin {
  Pin pin;  // As the last dump in which it had gained showed it, with its rates.
  PinFacts facts;
};

// One for each route that was a pin in some dump.
std::vector<ObjectPin> object_pins_of(const Evidence& evidence);

// The dumps that have tallies.
std::vector<const DumpFindings*> dumps_of_objects(const Evidence& evidence);

// The dumps at which the older and the newer half of the gains start, as indexes. They are equal if
// there are only two dumps.
struct Halves {
  size_t older = 0;
  size_t newer = 0;
};

Halves halves_of(std::span<const DumpFindings* const> dumps);

}  // namespace leakloop::verdict
