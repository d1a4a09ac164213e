#pragma once

// Loops a few lines of Java, or a library, in the host of `leakloop reload`.

#include <string>
#include <vector>

#include "tests/support/java.h"

namespace leakloop::test {

// The parts of a class Driver, which lies in src/Driver.java and is compiled into app/.
struct Driver {
  std::string call;
  std::string close;
  std::string members;
  int jdk = kSystemJdk;
  std::vector<std::string> shared;  // Jars on the host's side.
  std::string flags;
  std::string boot;  // Statements that the host runs first, in a class Boot with a field `shared`.
  std::string javac_flags;
};

// Compiles the driver, and returns a scenario for it that convicts at once.
std::string scenario_for(const Sandbox& box, const Driver& driver);

// The scenario alone, for an app/ that something else has filled.
std::string scenario_for_compiled(const Driver& driver);

bool has_maven();

// Fetches "GROUP:ARTIFACT:VERSION" with Maven, and returns its jar.
std::string fetch_jar(const Sandbox& box, const std::string& coordinates);

// The newest dump in the run folder `out`.
fs::path last_dump(const Sandbox& box, const Ran& ran);

}  // namespace leakloop::test
