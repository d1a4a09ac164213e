#pragma once

// What a person is told about a dump that stands alone.

#include <string>

#include "analyzers/model/result.h"
#include "analyzers/model/table.h"

namespace leakloop::reports {

std::string_view word_for(const Analysis& analysis);
std::string headline(const Analysis& analysis);

// "The thread "main" threw it here"
std::string stack_heading(const OutOfMemory& error);

// One row for each of the analysis's holders.
Table holder_table(const Analysis& analysis);

}  // namespace leakloop::reports
