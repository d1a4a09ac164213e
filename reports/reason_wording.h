#pragma once

// The sentences that follow a verdict.

#include <string>
#include <string_view>
#include <vector>

#include "analyzers/verdict/verdict.h"

namespace leakloop::reports {

std::string reason_of(const verdict::Judgement& judgement);

// One sentence on the leak that matters most. `verb` is "leaks" or "may leak".
std::string headline_of(const std::vector<Leak>& leaks, std::string_view verb);

// "The heap", "The number of threads"
std::string subject_of(const Resource& resource);

// "1.5 MiB", "0.25"
std::string amount_of(const Resource& resource, double amount);

}  // namespace leakloop::reports
