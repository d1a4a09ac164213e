#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace leakloop {

// The counters that HotSpot shares through its hsperfdata file.
struct PerfData {
  std::map<std::string, int64_t, std::less<>> numbers;
  std::map<std::string, std::string, std::less<>> texts;

  bool empty() const { return numbers.empty() && texts.empty(); }

  // Zero or empty for a counter that this JVM lacks.
  int64_t number(std::string_view name) const;
  std::string text(std::string_view name) const;
};

// Empty unless the bytes are a whole file of version 2 that the JVM has finished setting up.
PerfData parse_perf_data(std::string_view bytes);

}  // namespace leakloop
