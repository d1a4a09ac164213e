#pragma once

// How long a JVM's memory will last.

#include <optional>

#include "analyzers/verdict/evidence.h"

namespace leakloop::verdict {

// The iterations that the JVM can safely take at its recent rate of growth, by its heap and its
// metaspace. It is infinite if neither grows, and may be below zero.
double room_in_iterations(const Evidence& evidence);

struct Forecast {
  int iteration = 0;
  ForecastBasis basis;
};

// When metaspace will run out, if it has a cap and rises.
std::optional<Forecast> forecast(const Evidence& evidence);

}  // namespace leakloop::verdict
