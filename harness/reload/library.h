#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace leakloop {

// A library for leakloop's own host to use again and again. All values are as the user wrote
// them, since `setup` may make the files, and a matrix may give the versions.
struct Library {
  // The host loads it anew in each iteration, or loads it once and repeats calls of its driver.
  enum class Job : uint8_t { kReload, kRepeat };

  Job job = Job::kReload;
  std::vector<std::string> jars;
  std::vector<std::string> dependencies;  // Loaded with the jars, but not initialized on their own.
  std::vector<std::string> shared;        // On the host's side.
  std::string driver;                     // A Java source file, or the name of a class.
  std::string shared_driver;              // The same, run once on the host's side.
  int calls = 0;         // Of a repeated driver, in one iteration. With zero, the host picks them.
  double timeout = 120;  // For one iteration.

  bool repeats() const { return job == Job::kRepeat; }

  // The command, the scenario's key and the host all use this word.
  std::string job_name() const { return repeats() ? "repeat" : "reload"; }
};

}  // namespace leakloop
