#pragma once

// A fingerprint names a pin from run to run. Users commit fingerprints, so what goes into a version
// and how it is hashed must never change.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/dump_findings.h"

namespace leakloop {

// The names must be free of what compilers and JDKs vary.
std::string fingerprint_v2(std::string_view cause, std::string_view suspect,
                           std::string_view culprit, std::string_view loader_type);

// The kind that release 0.1.0 wrote. It cannot tell culprits apart.
std::string fingerprint_v1(std::string_view cause, std::string_view suspect,
                           std::string_view loader_type);

inline bool is_v1(std::string_view fingerprint) { return fingerprint.starts_with("v1:"); }

// Fingerprints, each with the reason for which its leak is accepted.
using KnownLeaks = std::map<std::string, std::string>;

// Those of the known fingerprints that name this pin, its own first. A `v1` fingerprint does if it
// is the hash of any cause with any of the pin's `v1_suspects`.
std::vector<std::string> entries_naming(const Pin& pin, const KnownLeaks& known);

// Whether the pins of two runs are the same, although an older release may have made one of them.
bool is_same_pin(const Pin& one, const Pin& other);

}  // namespace leakloop
