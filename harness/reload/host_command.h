#pragma once

#include <string>

#include "harness/reload/library.h"
#include "harness/reload/toolbox.h"

namespace leakloop::reload {

// Finds the jars, compiles the drivers, and returns the command that starts the host with them.
// Throws InputError.
std::string prepare_host(const Toolbox& tools, const Library& library);

}  // namespace leakloop::reload
