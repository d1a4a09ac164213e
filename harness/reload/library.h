#pragma once

#include <string>
#include <vector>

namespace leakloop {

// A library for leakloop's own host to load again and again. All values are as the user wrote
// them, since `setup` may make the files, and a matrix may give the versions.
struct Library {
  std::vector<std::string> jars;
  std::vector<std::string> dependencies;  // Loaded with the jars, but not initialized on their own.
  std::vector<std::string> shared;        // On the host's side.
  std::string driver;                     // A Java source file, or the name of a class.
  std::string shared_driver;              // The same, run once on the host's side.
  double timeout = 120;                   // For one generation.
};

}  // namespace leakloop
