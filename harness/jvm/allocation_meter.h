#pragma once

// Tells how much a JVM allocates between two samples, and how much it would if it were left alone.
// That is all that shows whether a loop which makes no class reaches its target.

#include <array>
#include <cstdint>
#include <functional>

#include "analyzers/model/sample.h"

namespace leakloop {

class AllocationMeter {
 public:
  // `weigh` gives the bytes of all objects in the heap, garbage included.
  explicit AllocationMeter(std::function<int64_t()> weigh) : weigh_(std::move(weigh)) {}

  // Call this before the sample's collection. It fills in what was allocated.
  void read(Sample& sample);

  // Call this after the collection, with what `weigh` would give. Now and then it leaves the JVM
  // alone for as long as the iteration took, to see what it allocates by itself.
  void restart(int64_t bytes);

  // For a collection between two samples, as a dump has.
  void restart_after_collection();

  // Spares the next reading, which costs a walk through the heap.
  void skip_next() { is_running_ = false; }

 private:
  std::function<int64_t()> weigh_;
  bool is_running_ = false;
  int64_t bytes_ = 0;
  double started_ = 0;
  double seconds_ = 0;  // Of the latest iteration.
  unsigned readings_ = 0;
  std::array<double, 2> idle_rates_{};  // The latest two, since one may miss a timer's tick.
};

}  // namespace leakloop
