#include "analyzers/trend/class_log.h"

#include <map>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/trend/rows.h"
#include "support/text.h"

namespace leakloop::trend {
namespace {

constexpr std::string_view kUnloading = "nloading class ";  // JDK 8 writes a capital U.
constexpr std::string_view kSource = " source: ";
constexpr std::string_view kOldLoad = "[Loaded ";

std::string_view first_name(std::string_view text) {
  return leading_class_name(text.substr(0, text.find_first_of("]/")));
}

std::string_view last_part(std::string_view path) {
  path = trimmed(path);
  path = path.substr(0, path.find_last_not_of("]/") + 1);
  return path.substr(path.rfind('/') + 1);
}

}  // namespace

std::optional<ClassEvent> class_event_in(std::string_view line) {
  if (const size_t at = line.find(kUnloading); at != std::string_view::npos) {
    return ClassEvent{true, first_name(line.substr(at + kUnloading.size()))};
  }
  if (const size_t at = line.find(kSource); at != std::string_view::npos) {
    const std::string_view before = line.substr(0, at);
    const size_t start = before.rfind(' ', before.find('$')) + 1;
    return ClassEvent{false, first_name(before.substr(start)),
                      last_part(line.substr(at + kSource.size()))};
  }
  const size_t at = line.find(kOldLoad);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = line.substr(at + kOldLoad.size());
  return ClassEvent{false, first_name(rest.substr(0, rest.rfind(" from "))),
                    last_part(line.substr(line.rfind(' ')))};
}

bool is_class_log(std::string_view text) {
  return contains(text, kUnloading) || contains(text, kSource) || contains(text, kOldLoad);
}

void read_class_log(std::string_view text, const std::string& file, Readings& readings) {
  constexpr size_t kStretches = 30;
  size_t events = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (class_event_in(take_line(rest))) ++events;
  }
  std::map<uint32_t, int64_t> alive;
  for (size_t line = 1, seen = 0; seen < events; ++line) {
    const std::optional<ClassEvent> event = class_event_in(take_line(text));
    if (!event) continue;
    alive[readings.id_of_class(heap::pattern_of_class(event->name))] += event->is_unload ? -1 : 1;
    ++seen;
    const bool ends_stretch = seen * kStretches / events > (seen - 1) * kStretches / events;
    if (!ends_stretch) continue;
    Snapshot& snapshot = readings.snapshots.emplace_back(fmt::format("{}:{}", file, line));
    for (const auto& [name, count] : alive) snapshot.amounts.push_back({name, count});
  }
}

}  // namespace leakloop::trend
