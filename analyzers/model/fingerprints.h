#pragma once

// A fingerprint names a pin from run to run. Users commit fingerprints, so what goes into a version
// and how it is hashed must never change.

#include <map>
#include <string>
#include <string_view>

#include "analyzers/model/cause.h"

namespace leakloop {

// The version, a colon, and the hash of the text.
std::string fingerprint_of(std::string_view version, std::string_view text);

// The names must be free of what compilers and JDKs vary.
std::string fingerprint_v2(Cause cause, std::string_view suspect, std::string_view culprit,
                           std::string_view loader_type);

// Fingerprints, each with the reason for which its leak is accepted.
using KnownLeaks = std::map<std::string, std::string>;

}  // namespace leakloop
