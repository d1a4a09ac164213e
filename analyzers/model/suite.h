#pragma once

// What a run of a test suite knows beside what any run does. Its iterations are test classes.

#include <cstdint>
#include <string>
#include <vector>

namespace leakloop {

// A test JVM between two classes. The first sample comes before any test.
struct TestSample {
  int iteration = 0;
  // The classes that have ended since the sample before. Quick ones share a sample.
  std::vector<std::string> tests;
  int64_t heap_bytes = 0;   // That are alive.
  int64_t added_bytes = 0;  // Since the sample before.
};

// How a pin grew over a suite. No threshold goes into this.
struct SuiteGrowth {
  std::vector<std::string> tests;  // The classes after which it grew, in their order.
  // It grew after some of these, which were measured together.
  std::vector<std::string> possible_tests;
  int steps = 0;  // The times that it is proven to have grown.
  // What it gained in the third largest of those. Loaders are weighed only if each wraps one
  // generated class, since they are then entries of a table like any other.
  int64_t step_bytes = 0;
  int64_t finished_tests = 0;  // The instances of finished test classes that it holds.
  bool is_in_cache = false;    // A holder with a limit has the same things.
};

}  // namespace leakloop
