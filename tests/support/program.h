#pragma once

// Loops a host of a few lines of Java, with the default settings.

#include <string>

#include "tests/support/java.h"

namespace leakloop::test {

// The parts of a class Host. Its `load()` makes a loader and returns an instance of that loader's
// class Plugin, and `loadAndClose()` closes the loader too.
struct Program {
  std::string members;
  std::string step;    // Statements for each iteration, whose number is `n`.
  std::string plugin;  // The members of Plugin.
  std::string flags = "-Xmx256m";
  int jdk = kSystemJdk;
};

// Compiles the program, and returns a scenario that ends in its `loop` section.
std::string scenario_for(const Sandbox& box, const Program& program);

Ran run_program(const Sandbox& box, const Program& program, const std::string& arguments = "");

}  // namespace leakloop::test
