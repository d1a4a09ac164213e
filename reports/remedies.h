#pragma once

// What a person is told about a pin. A pin from a run folder keeps the words that it was stored
// with.

#include <string>

#include "analyzers/model/dump_findings.h"

namespace leakloop::reports {

// What goes wrong, in a sentence or two.
std::string headline_of(const Pin& pin);

// A few words that tell the pin from others: its suspect and its culprit, but no field of the JDK
// where the culprit says more.
std::string title_of(const Pin& pin);

std::string advice_of(const Pin& pin);

// The advice for any pin of this cause, with no name in it.
std::string usual_advice_for(Cause cause, bool is_of_objects);

// Why the pin has no sites, or no lines in them; empty if it has both.
std::string lack_of_sites(const Pin& pin);

}  // namespace leakloop::reports
