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

// Whether it is proven that nothing which the holder has will ever be let go.
bool is_never_emptied(const Values& values, const Holder& holder, const Survey& survey);

}  // namespace leakloop::limits
