#include "harness/jvm/class_log.h"

#include <algorithm>

#include "analyzers/leaks/names.h"
#include "analyzers/support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostPatterns = 20000;

std::string_view word_after(std::string_view line, std::string_view words) {
  line.remove_prefix(line.find(words) + words.size());
  return line.substr(0, line.find_first_of(" ]"));
}

// Empty for a name without numbers, which cannot multiply in one loader.
std::string pattern_of(std::string_view name) {
  if (name.find_first_of("0123456789") == std::string_view::npos) return "";
  return leaks::without_numbers(name.substr(0, name.find('/')));
}

}  // namespace

void ClassTally::add_line(std::string_view line) {
  constexpr std::string_view kUnloading = "nloading class ";  // JDK 8 writes a capital U.
  constexpr std::string_view kSource = " source: ";
  if (contains(line, kUnloading)) {
    ++unloaded_;
    const auto series = numbered_.find(pattern_of(word_after(line, kUnloading)));
    if (series != numbered_.end()) --series->second.count;
  } else if (const size_t source = line.find(kSource); source != std::string_view::npos) {
    ++loaded_;
    const std::string_view name = line.substr(0, source);
    const std::string pattern = pattern_of(name.substr(name.rfind(' ') + 1));
    if (pattern.empty() || (numbered_.size() >= kMostPatterns && !numbered_.contains(pattern)))
      return;
    series::ClassSeries& series = numbered_[pattern];
    ++series.count;
    std::string_view origin = trimmed(line.substr(source + kSource.size()));
    if (origin.ends_with('/')) origin.remove_suffix(1);
    series.source = origin.substr(origin.rfind('/') + 1);
  }
}

std::vector<series::ClassSeries> ClassTally::multiplying() const {
  constexpr int64_t kLeastCount = 9;
  constexpr size_t kMostSeries = 3;
  std::vector<series::ClassSeries> largest;
  for (const auto& [pattern, series] : numbered_) {
    if (series.count >= kLeastCount) largest.push_back({pattern, series.count, series.source});
  }
  std::ranges::stable_sort(largest, std::greater(), &series::ClassSeries::count);
  largest.resize(std::min(largest.size(), kMostSeries));
  return largest;
}

}  // namespace leakloop
