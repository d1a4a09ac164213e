#pragma once

// Turns the records of pins of plain objects into leaks and notes. Each function passes over the
// records of loaders.

#include <span>
#include <vector>

#include "analyzers/verdict/pin_record.h"

namespace leakloop::verdict {

std::vector<Leak> leaks_of_objects(std::span<const PinRecord* const> pins,
                                   const Evidence& evidence);
std::vector<Note> notes_on_objects(std::span<const PinRecord* const> pins);

// What they all gain in each iteration, harmless or not.
Cost<double> cost_of_all(std::span<const PinRecord> pins);

}  // namespace leakloop::verdict
