#pragma once

// For a holder that states no limit: what removes from it, if anything does.

#include <optional>
#include <string>

#include "analyzers/limits/holder.h"
#include "analyzers/limits/survey.h"

namespace leakloop::limits {

// The method that a person would call to remove an entry, as in "com.acme.Bus.unsubscribe". It is
// empty if that code has no name, and missing if no code removes any.
std::optional<std::string> likeliest_remover(const Holder& holder, const Survey& survey);

// Whether all the code that can reach the holder was read, and none of it may take anything out.
bool is_never_emptied(const heap::Graph& graph, const Holder& holder, const Survey& survey);

// Whether nothing can take the holder from its root, or what it holds from its entries.
bool lasts(const Values& values, const Holder& holder);

}  // namespace leakloop::limits
