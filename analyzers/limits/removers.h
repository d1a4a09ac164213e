#pragma once

// For a holder that states no limit: what removes from it, if anything does.

#include <string>

#include "analyzers/limits/holder.h"
#include "analyzers/limits/survey.h"

namespace leakloop::limits {

// The method that a person would call to remove an entry, as in "com.acme.Bus.unsubscribe". It is
// empty if no code removes any.
std::string likeliest_remover(const Holder& holder, const Survey& survey);

// Whether it is proven that nothing which the holder has will ever be let go.
bool is_never_emptied(const Values& values, const Holder& holder, const Survey& survey);

}  // namespace leakloop::limits
