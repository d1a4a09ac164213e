#include "harness/jvm/class_log.h"

#include <algorithm>

#include "analyzers/heap/names.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/trend/class_log.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostPatterns = 20000;

// A hidden class gets such a line too, with more words after the brace.
std::optional<ListedLoader> loader_made_in(std::string_view line) {
  static const RE2 kMade(R"(create loader data: (0x[0-9a-f]+) for instance a '([^']+)'\{\w+\}$)");
  ListedLoader loader;
  if (!partial_match(line, kMade, &loader.address, &loader.type)) return std::nullopt;
  std::ranges::replace(loader.type, '/', '.');
  return loader;
}

}  // namespace

void ClassTally::add_line(std::string_view line) {
  const std::optional<trend::ClassEvent> event = trend::class_event_in(line);
  if (!event) {
    std::optional<ListedLoader> loader = loader_made_in(line);
    if (loader && can_leak(loader->type)) loaders_.push_back(*std::move(loader));
    return;
  }
  ++(event->is_unload ? unloaded_ : loaded_);
  // A plain name cannot multiply in one loader, and each accessor of reflection has its own.
  const std::string pattern = heap::pattern_of_class(event->name);
  if (pattern == event->name || contains(pattern, ".reflect.Generated")) return;
  const bool may_add = !event->is_unload && numbered_.size() < kMostPatterns;
  if (!may_add && !numbered_.contains(pattern)) return;
  ClassSeries& series = numbered_[pattern];
  series.count += event->is_unload ? -1 : 1;
  if (!event->is_unload) series.source = event->source;
}

std::vector<ClassSeries> ClassTally::multiplying() const {
  constexpr int64_t kLeastCount = 9;
  constexpr size_t kMostSeries = 3;
  std::vector<ClassSeries> largest;
  for (const auto& [pattern, series] : numbered_) {
    if (series.count >= kLeastCount) largest.push_back({pattern, series.count, series.source});
  }
  std::ranges::stable_sort(largest, std::greater(), &ClassSeries::count);
  largest.resize(std::min(largest.size(), kMostSeries));
  return largest;
}

}  // namespace leakloop
