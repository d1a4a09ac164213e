#pragma once

#include "analyzers/pins/site_search.h"

namespace leakloop::pins {

// If a method removes from the pin's holder, this tells its explanation whether a method such as
// `close` calls that, or nothing does.
void note_calls_of_remover(const heap::Graph& graph, classes::LoadedClasses& code,
                           const SiteQuestion& question, Pin& pin);

}  // namespace leakloop::pins
