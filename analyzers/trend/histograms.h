#pragma once

#include <string_view>
#include <vector>

#include "analyzers/trend/readings.h"
#include "analyzers/verdict/evidence.h"

namespace leakloop::trend {

// The class histograms of a watch. A long one keeps ever fewer of them, evenly spaced.
class Histograms {
 public:
  // Takes a reply to GC.class_histogram, and returns its total of bytes.
  int64_t add(std::string_view text);

  // The first few, the likeliest cause first.
  std::vector<GrowingClass> growing() const;

 private:
  Readings readings_;
  size_t added_ = 0;
  size_t stride_ = 1;
};

}  // namespace leakloop::trend
