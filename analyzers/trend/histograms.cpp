#include "analyzers/trend/histograms.h"

#include "analyzers/trend/growth.h"
#include "analyzers/trend/text_tables.h"

namespace leakloop::trend {

int64_t Histograms::add(std::string_view text) {
  constexpr size_t kMostKept = 128;
  std::vector<Snapshot>& kept = readings_.snapshots;
  read_text(text, "GC.class_histogram", readings_);
  int64_t bytes = 0;
  for (const Amount& amount : kept.back().amounts) bytes += amount.bytes;
  if (added_++ % stride_ != 0) kept.pop_back();
  if (kept.size() > kMostKept) {
    for (size_t index = 2; index < kept.size(); index += 2)
      kept[index / 2] = std::move(kept[index]);
    kept.resize((kept.size() + 1) / 2);
    stride_ *= 2;
  }
  return bytes;
}

std::vector<GrowingClass> Histograms::growing() const {
  constexpr size_t kMostNamed = 3;
  std::vector<GrowingClass> classes;
  for (const Growth& growth : find_growth(readings_)) {
    if (!growth.is_significant || classes.size() == kMostNamed) continue;
    const double gain = growth.gains_bytes ? growth.bytes_slope : growth.slope;
    classes.push_back({growth.name, gain / static_cast<double>(stride_), growth.gains_bytes});
  }
  return classes;
}

}  // namespace leakloop::trend
