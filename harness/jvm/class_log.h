#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzers/verdict/evidence.h"

namespace leakloop {

// Counts what the lines of -Xlog:class+load,class+unload or -XX:+TraceClassUnloading say, and lists
// the loaders that -Xlog:class+loader+data=trace reports as made.
class ClassTally {
 public:
  void add_line(std::string_view line);

  // Since the last call.
  int64_t take_loaded() { return std::exchange(loaded_, 0); }
  int64_t take_unloaded() { return std::exchange(unloaded_, 0); }
  std::vector<ListedLoader> take_loaders() { return std::exchange(loaders_, {}); }

  void forget_names() { numbered_.clear(); }

  // The largest groups of numbered classes that were loaded and not unloaded.
  std::vector<ClassSeries> multiplying() const;

 private:
  std::vector<ListedLoader> loaders_;
  int64_t loaded_ = 0;
  int64_t unloaded_ = 0;
  std::map<std::string, ClassSeries> numbered_;
};

}  // namespace leakloop
