#pragma once

// The rule for one pin. Each pin is judged by itself, from the generations that it held in each
// dump: a leak holds loaders of ever more ages, and nothing else does.

#include <optional>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// What one pin held in one dump, over all families of one type of loader. The culprits in one
// registry count together, since a script has another name in each generation; but an accepted
// culprit counts apart, or it would cover the others.
struct Sighting {
  const DumpFindings* dump = nullptr;
  std::vector<HeldLoader> loaders;  // The oldest first. Empty if the pin was not there.
  std::vector<HeldLoader> judged;   // Those that were made after the warm-up.
  int closed = 0;                   // Of those that the run made.
  int old_of_type = 0;              // That any pin held in this dump.
  std::vector<std::pair<const Family*, const Holding*>> holdings;
};

enum class Ruling : uint8_t {
  kHarmless,
  kAccepted,         // It is a known leak.
  kMayYetGrow,       // It does not grow now, but a rare leak would look the same.
  kNeedsIterations,  // It grows, but a pool might do so by chance.
  kNeedsLooping,     // It grows, and its loaders are young. A cache may show its bound meanwhile.
  kNeedsTime,        // Only the age of its loaders is missing.
  kGrows,            // This and the next two are leaks.
  kPilesUp,          // It held more than max_held closed loaders, which time did not free.
  kBreaksStrictMode,
};

inline bool is_leak(Ruling ruling) { return ruling >= Ruling::kGrows; }

struct PinRecord {
  std::string type;
  std::string route;
  std::string known;                // The reason for which it is accepted; empty if it is not.
  std::vector<Sighting> sightings;  // One for each dump.
  PinState state = PinState::kBounded;
  Ruling ruling = Ruling::kHarmless;
  size_t shown = 0;  // The sighting for reports: the one that convicts, or the last with loaders.
  bool has_let_go = false;
  bool may_gain_again = false;  // Its last gain is too recent to say that it has stopped.
  std::optional<double> delay;  // Within which time freed its loaders, if it is expiring.

  const Sighting& last() const { return sightings.back(); }

  // The iterations from the newest loader that it holds to the last dump.
  int quiet_iterations() const;
};

// The pins of all dumps so far. They point into the evidence.
std::vector<PinRecord> pin_records(const Evidence& evidence, const Policy& policy);

// Convicts the growing pins that only lack iterations, for a run that can have no more of them.
void rule_at_the_end(std::vector<PinRecord>& records, const Evidence& evidence,
                     const Policy& policy);

// The distinct generations of loaders that are sorted by age.
std::vector<int> generations_of(const std::vector<HeldLoader>& loaders);

}  // namespace leakloop::verdict
