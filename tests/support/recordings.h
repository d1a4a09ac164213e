#pragma once

// Runs of real Gradle daemons and Tomcat. The slow tests make them, and the unit tests judge the
// copies in tests/data/recorded again.

#include <string>
#include <vector>

#include "analyzers/verdict/verdict.h"

namespace leakloop::test {

struct Recording {
  std::string name;
  Verdict verdict = Verdict::kPass;
  std::string sign;  // The cause of a leak, or a note. A pass without one has no note and no dump.
  std::string settings;
  std::string script;  // What is added to build.gradle.
  int jdk = 21;
};

std::vector<Recording> gradle_recordings();
std::vector<Recording> tomcat_recordings();

void expect_as_recorded(const Recording& recording, const RunResult& run, size_t dumps);

}  // namespace leakloop::test
