#pragma once

// The JVM lists a loader only once it has asked it for a class. One that merely delegates when Java
// code calls it is never listed, and can leak all the same. A class histogram counts those, but
// cannot tell them apart, so the oldest is taken to go first.

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_set.hpp>

#include "harness/jvm/replies.h"

namespace leakloop {

class UnlistedLoaders {
 public:
  // Takes the reply to "VM.class_hierarchy -s java.net.URLClassLoader". Only those can be closed,
  // and nothing else shows that a loader without classes is old.
  void learn_types(std::string_view hierarchy);

  // Whether the histogram has a class that the previous one lacked, and that may be such a type.
  bool meets_new_class(std::span<const HistogramRow> histogram);

  // Takes a class histogram of the moment at which `table` was made.
  void count(std::span<const HistogramRow> histogram, const LoaderTable& table);

  // Adds them to the table, as they were last counted.
  void add_to(LoaderTable& table) const;

 private:
  bool is_loader_type(std::string_view name) const;

  std::set<std::string, std::less<>> types_;
  boost::unordered_flat_set<size_t> met_;  // The hashes of the names in the latest histogram.
  std::map<std::string, std::deque<int64_t>> serials_;  // By type, the oldest first.
  int64_t next_serial_ = 0;
};

}  // namespace leakloop
