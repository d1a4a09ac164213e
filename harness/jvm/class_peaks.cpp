#include "harness/jvm/class_peaks.h"

#include <algorithm>

#include "support/text.h"

namespace leakloop {

bool is_filler(std::string_view name) { return contains(name, "jdk.internal.vm.Filler"); }

// A hidden class has its address in its name, and so another name in each generation.
int64_t ClassPeaks::add(std::span<const HistogramRow> histogram) {
  const bool is_first = latest_.empty();
  latest_.clear();
  for (const HistogramRow& row : histogram) {
    const std::string_view name =
        row.name.substr(0, std::min(row.name.find("$$Lambda"), row.name.find('/')));
    if (!is_filler(name)) latest_[std::hash<std::string_view>()(name)] += row.bytes;
  }
  int64_t gained = 0;
  for (const auto& [name, bytes] : latest_) {
    int64_t& peak = peaks_[name];
    gained += std::max<int64_t>(0, bytes - peak);
    peak = std::max(peak, bytes);
  }
  // Classes with ever new names must not fill leakloop's own memory.
  if (peaks_.size() > 4 * latest_.size()) start_from_the_latest();
  return is_first ? 0 : gained;
}

// Before JDK 19, the fillers are arrays of int.
int64_t bytes_of_objects(std::span<const HistogramRow> histogram) {
  int64_t bytes = 0;
  for (const HistogramRow& row : histogram)
    bytes += is_filler(row.name) || row.name == "[I" ? 0 : row.bytes;
  return bytes;
}

}  // namespace leakloop
