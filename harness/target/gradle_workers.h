#pragma once

// The JVMs in which Gradle runs javac and annotation processors, when it forks them or uses a
// toolchain. They live from build to build, so they can leak like the daemon itself.

#include <string>
#include <vector>

namespace leakloop {

bool is_gradle_worker(int pid);

// The workers that this run's builds started, by their pids. They inherit the variable `marker`.
std::vector<int> gradle_workers(const std::string& marker);

// Throws FutileLoop if each build starts another worker because of leakloop's own variables.
void check_that_workers_are_reused(const std::string& marker);

}  // namespace leakloop
