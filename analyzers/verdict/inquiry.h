#pragma once

// What the dumps of an inquiry say about each suspect.

#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

constexpr int kUsualSpan = 9;               // Iterations between two dumps.
constexpr int kLeastGrowth = 2;             // One more loader may be one that is still in use.
constexpr double kThreadLifeSeconds = 120;  // Idle threads end after a minute.

enum class Outcome : uint8_t {
  kOpen,
  kWaitingForThreads,
  kConvicted,
  kKnown,  // It leaks, but only through accepted pins.
  kFellBack,
  kThreadsEnded,
  kSoftOnly,
  kBounded,
  kIgnored,
  kUnexplained,  // It grows, and the dump shows nothing that holds it.
};

Outcome outcome_of(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                   const Policy& policy);

// Whether the two dumps alone convict, with no further round to be had.
bool grew_strongly(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                   const Policy& policy);

// The families of a suspect that grew, with the pins that grew first.
std::vector<Leak> leaks_of(const Inquiry& inquiry, const Suspect& suspect, const Evidence& evidence,
                           const Policy& policy);

// Whether the pin is part of the reason for a conviction.
bool is_growing(const Pin& pin, const Policy& policy);

// The count that a suspect must fall back to for a wait to clear it.
int resting_count(const std::string& type, const Evidence& evidence, const Policy& policy);

// Null if there was no wait after that iteration.
const Settling* settling_at(const Evidence& evidence, int iteration);

// The count after an iteration, and after the wait that followed it, if there was one.
int count_at(const Evidence& evidence, const std::string& type, int iteration);

// Whether a wait has ever freed loaders of this type.
bool releases_slowly(const Evidence& evidence, const std::string& type);

}  // namespace leakloop::verdict
