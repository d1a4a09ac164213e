#pragma once

// How long a JVM's memory will last.

#include <optional>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

struct Room {
  double iterations = 0;  // It is infinite if neither grows, and may be below zero.
  Shortage of = Shortage::kMetaspace;
};

// The iterations that the JVM can safely take at its recent rate of growth, by its heap, its
// metaspace or its container's memory, whichever ends first.
Room room_in_iterations(const Evidence& evidence);

double metaspace_per_class(const std::string& type, int iteration, const Evidence& evidence);

// How many more loaders like the family's old ones fit under the JVM's caps, if it has any.
std::optional<int64_t> room_for_loaders(const Family& family, int iteration,
                                        const Evidence& evidence);

struct Forecast {
  int iteration = 0;
  ForecastBasis basis;
};

// When the metaspace or the container's memory will run out, if it has a cap and rises.
std::optional<Forecast> forecast(const Evidence& evidence);

}  // namespace leakloop::verdict
