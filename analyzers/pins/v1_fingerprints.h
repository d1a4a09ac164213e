#pragma once

// All that keeps the fingerprints of version 1 working, which users' known-leak files may hold.
// Such a fingerprint has no culprit, and its suspect was chosen by other rules than today's.

#include <span>
#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"
#include "analyzers/model/fingerprints.h"

namespace leakloop::pins {

struct Attribution;

std::string fingerprint_v1(std::string_view cause, std::string_view suspect,
                           std::string_view loader_type);

// Whatever version 1 may have blamed for the pin that these make.
std::vector<std::string> v1_suspects_of(std::span<const Attribution* const> attributions);

// The known fingerprints that are the hash of any cause with any of the pin's `v1_suspects`.
std::vector<std::string> v1_entries_naming(const Pin& pin, const KnownLeaks& known);

}  // namespace leakloop::pins
