#pragma once

// What the heap as a whole suggests of plain objects. The samples only schedule dumps: what they
// show may be a cache, or be held softly.

#include <cstdint>
#include <optional>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

enum class Suspicion : uint8_t {
  kNone,    // All classes have levelled off.
  kSlight,  // What grows could be worth a note.
  kStrong,  // It could be a leak.
};

Suspicion suspicion_of(const Evidence& evidence, const Policy& policy);

// The bytes that the heap gains in each iteration, if that would be a leak and no two dumps have
// looked into it.
std::optional<double> unexamined_growth(const Evidence& evidence, const Policy& policy);

// The same for growth that the dumps confirm, and that their pins do not account for.
std::optional<double> unexplained_growth(const Evidence& evidence, const Policy& policy,
                                         double bytes_of_pins);

// The same for the process's own memory, where neither the heap, the metaspace nor these bytes of
// direct buffers explain it.
std::optional<double> memory_growth(const Evidence& evidence, double direct_bytes);

}  // namespace leakloop::verdict
