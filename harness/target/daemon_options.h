#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "harness/scenario/scenario.h"

namespace leakloop {

// Makes the scenario's builds use a daemon, even where a property turns it off. They start daemons
// of their own, with the scenario's flags, where they must: for a cell of a matrix, and when flags
// are given, since a daemon that runs already would lack them.
void add_daemon_options(const Scenario& scenario, const fs::path& run_folder,
                        Environment& environment);

// Gradle looks upward for the settings file.
fs::path root_of_build(const fs::path& dir);

}  // namespace leakloop
