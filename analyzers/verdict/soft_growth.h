#pragma once

// Loaders that are held only softly are no leak, but a Gradle daemon can die of them all the same.

#include <vector>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

// One for each family whose softly held loaders pile up. It says whether the JVM will survive them.
std::vector<Note> soft_growth_notes(const Evidence& evidence);

}  // namespace leakloop::verdict
