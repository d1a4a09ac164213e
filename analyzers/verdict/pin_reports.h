#pragma once

// Turns the records of pins into the leaks and notes that reports show.

#include <span>
#include <vector>

#include "analyzers/verdict/pin_record.h"

namespace leakloop::verdict {

// One leak for each family that these pins hold, with no other pin in it.
std::vector<Leak> leaks_through(std::span<const PinRecord* const> pins, const Evidence& evidence);

// Notes on pins that are no part of a leak.
std::vector<Note> notes_on(std::span<const PinRecord* const> pins);

}  // namespace leakloop::verdict
