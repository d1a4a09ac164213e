#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analyzers/trend/readings.h"

namespace leakloop::trend {

struct Growth {
  std::string name;
  double slope = 0;  // Of the count, for each snapshot.
  double bytes_slope = 0;
  bool always_rising = false;
  bool is_significant = false;
  bool gains_bytes = false;  // Its bytes grow, whatever its count does.
  std::vector<int64_t> counts;
  std::vector<int64_t> sizes;  // In bytes. Only for an array, whose instances differ in size.
};

// The names whose counts or sizes rise by more than chance explains among so many, and those that
// rise at every step. The likeliest cause comes first: an application's class before the JDK's.
//
// It has three phases. The first makes a series for each name, and drops those that never change.
// The second measures how far the names that go up and down do so, which is the noise of this JVM.
// The third tests each name against that noise and against the number of names, so that a healthy
// series has a chance of about 1% of yielding any significant one.
std::vector<Growth> find_growth(const Readings& readings);

}  // namespace leakloop::trend
