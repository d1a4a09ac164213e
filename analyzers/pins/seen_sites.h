#pragma once

#include "analyzers/pins/site_search.h"

namespace leakloop::pins {

// Makes sites of a stack that the witness saw. The first is the innermost frame in the user's own
// sources, and the next the one that stored or made the object. They go before the inferred
// `sites`, unless they only show the making of an object that the user's code stores elsewhere.
void add_seen_sites(const heap::Graph& graph, classes::LoadedClasses& code,
                    const SiteQuestion& question, const Testimony::Sighting& sighting,
                    std::vector<Site>& sites);

}  // namespace leakloop::pins
