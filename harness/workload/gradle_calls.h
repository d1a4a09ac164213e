#pragma once

#include <string>
#include <string_view>

namespace leakloop {

// Rewrites a shell command so that each Gradle that it starts directly does so without
// LEAKLOOP_ITERATION and LEAKLOOP_PID. The shell still expands both, and every other program still
// gets them.
//
// Gradle reuses a compiler worker only while the build's environment stays the same. With those
// variables it would start another JVM in each build, and gain loaders for each.
std::string with_steady_gradle_environment(std::string_view command);

}  // namespace leakloop
