#pragma once

#include <string>

#include "analyzers/model/fingerprints.h"
#include "analyzers/model/result.h"
#include "support/file.h"

namespace leakloop {

// A file that does not exist yet accepts nothing.
KnownLeaks read_known_leaks(const fs::path& file);

struct AcceptedCounts {
  int added = 0;
  int replaced = 0;
};

// Adds an entry for each culprit that the file lacks. Each broad entry that accepted pins in these
// runs makes way for their own entries, which keep its reason. The rest stays as it is, comments
// too.
AcceptedCounts accept_leaks(const fs::path& file, std::span<const RunResult* const> runs,
                            const std::string& reason);

}  // namespace leakloop
