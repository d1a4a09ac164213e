#pragma once

// Random situations with a known truth, inside the limits that docs/verdict.md states.

#include <map>
#include <string>
#include <vector>

namespace leakloop::test {

struct Score {
  struct Share {
    int runs = 0;
    int inconclusive = 0;
  };

  int healthy = 0;
  int leaking = 0;
  int healthy_inconclusive = 0;
  int leaking_inconclusive = 0;
  int64_t iterations = 0;
  std::map<std::string, Share> by_hardship;
  // Each describes a run that went wrong, and starts with its seed.
  std::vector<std::string> healthy_convicted;
  std::vector<std::string> leaks_passed;
  std::vector<std::string> wrongly_blamed;
  std::vector<std::string> targets_lost;
  std::vector<std::string> inconclusive;

  std::string summary() const;
};

enum class LeakKind : uint8_t { kLoaders, kObjects };

// Runs the loop with its default settings on so many situations, from this seed on.
Score simulate(LeakKind kind, unsigned first_seed, int runs);

}  // namespace leakloop::test
