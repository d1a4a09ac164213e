#pragma once

#include <map>
#include <string>

#include "analyzers/model/result.h"
#include "support/file.h"

namespace leakloop {

// Fingerprint to reason. A file that does not exist yet accepts nothing.
std::map<std::string, std::string> read_known_leaks(const fs::path& file);

// Adds the pins that the file lacks, and keeps what it holds, comments too. Returns how many.
int accept_leaks(const fs::path& file, const std::vector<Leak>& leaks, const std::string& reason);

}  // namespace leakloop
