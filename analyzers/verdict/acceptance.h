#pragma once

// Which pins the known leaks accept, and what the owner of that file should be told.

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analyzers/model/fingerprints.h"
#include "analyzers/model/result.h"

namespace leakloop::verdict {

// The known fingerprints that name this pin without its culprit: those of version 1, and the one
// that its field would have as a cache.
std::vector<std::string> broad_entries_naming(const Pin& pin, const KnownLeaks& known);

// Those of the known fingerprints that name this pin, its own first.
std::vector<std::string> entries_naming(const Pin& pin, const KnownLeaks& known);

// Whether the pins of two runs are the same, although an older release may have made one of them.
bool is_same_pin(const Pin& one, const Pin& other);

// An entry accepts the pin that it names. If that pin names a finding, it accepts all its pins.
class Acceptance {
 public:
  Acceptance(const DumpFindings& dump, const KnownLeaks& known);

  // The reason for which a pin of the dump is accepted; empty if it is not.
  std::string reason_for(const Pin& pin) const;

 private:
  std::map<std::string, std::string> reasons_;  // By the fingerprints of the dump.
};

// Notes on the entries that no pin needs any more, and on broad entries that accept several
// culprits. Only a run with a verdict has looked long enough to tell the first kind.
std::vector<Note> notes_on_entries(std::span<const Leak> leaks, std::span<const Note> notes,
                                   const KnownLeaks& known, bool has_verdict);

}  // namespace leakloop::verdict
