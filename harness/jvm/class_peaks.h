#pragma once

// Follows the class histogram from sample to sample. A leak makes some class pass its peak again
// and again, whatever the other classes do meanwhile.

#include <cstdint>
#include <span>
#include <string>

#include <boost/unordered/unordered_flat_map.hpp>

#include "harness/jvm/replies.h"

namespace leakloop {

// Whether the class is that of the dead space which a collector leaves between objects.
bool is_filler(std::string_view name);

class ClassPeaks {
 public:
  // Returns the bytes by which the classes have passed their peaks; zero for the first histogram.
  int64_t add(std::span<const HistogramRow> histogram);

  // A JVM's start leaves peaks that could hide a leak for long.
  void start_from_the_latest() { peaks_ = latest_; }

 private:
  using BytesByClass = boost::unordered_flat_map<size_t, int64_t>;  // By a hash of the name.

  BytesByClass peaks_;
  BytesByClass latest_;
};

// The bytes of all objects, but for the arrays with which the JVM fills the gaps in its heap.
int64_t bytes_of_objects(std::span<const HistogramRow> histogram);

}  // namespace leakloop
