#pragma once

#include "analyzers/model/result.h"
#include "reports/page.h"

namespace leakloop::reports {

// For lives.html: a bar for each loader, coloured by what held it. A leak is a triangle, and a
// cache or a delay is a band. It is false if the target has no lives to show.
View view_of_lives(const TargetResult& target, const RunResult& run);

}  // namespace leakloop::reports
