#pragma once

// The words for the lines of a finding, and for the stack that the witness saw.

#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"

namespace leakloop::reports {

// "Likely started at app/com/acme/Shop.java:31, in init"; or "Started at ...", if that was seen.
std::string site_line(const Site& site);

// "app/com/acme/Shop.java:31"
std::string place_of(const Site& site);

// The sites that a person should read first: the likeliest one, or those that were seen. If those
// only show where the object was made, a line of the same methods that probably stores it
// follows.
std::vector<Site> leading_sites(const Pin& pin);

// The pin's stack from the leaked object out to the user's own line and its caller, with the other
// frames folded. It is empty if the sites say as much.
std::vector<std::string> short_stack(const Pin& pin);

// What the code says of the fix, beyond the usual advice for the cause. It starts with a space.
std::string advice_from_code(const Pin& pin, const Explanation& explanation);

}  // namespace leakloop::reports
