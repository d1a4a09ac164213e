#pragma once

// The ways to keep plain objects that are in tests/fixtures/objects.

#include <string>

#include "tests/support/java.h"

namespace leakloop::test {

std::string objects_jar();  // Quoted for a shell.
fs::path objects_sources();

// The line of a class in com.acme that is marked as its leak; zero if it has none.
int marked_line_of(const std::string& type);

// Runs a class in com.acme until it dies of an OutOfMemoryError, and so writes death.hprof.
Finished run_to_death(const Sandbox& box, const std::string& main_and_arguments,
                      int jdk = kSystemJdk, const std::string& flags = "-Xmx32m");

}  // namespace leakloop::test
