#pragma once

// Which jars hold the code that Maven coordinates stand for. That is not always the jar of the same
// name: the artifact may be relocated, may only bundle others, or may be the root of a Kotlin
// Multiplatform library, whose code for the JVM is an artifact of its own.

#include <vector>

#include "harness/reload/jars.h"
#include "harness/reload/maven.h"

namespace leakloop::reload {

// Throws InputError unless each artifact is among the named jars.
Jars fetch_artifacts(Maven maven, const std::vector<Artifact>& artifacts);

}  // namespace leakloop::reload
