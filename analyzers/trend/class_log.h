#pragma once

// The lines of -Xlog:class+load,class+unload, and of JDK 8's -verbose:class.

#include <optional>
#include <string>
#include <string_view>

#include "analyzers/trend/readings.h"

namespace leakloop::trend {

struct ClassEvent {
  bool is_unload = false;
  std::string_view name;    // Without the address of a hidden class.
  std::string_view source;  // Of a load: the last part of its path, or the generator.
};

std::optional<ClassEvent> class_event_in(std::string_view line);

bool is_class_log(std::string_view text);

// Cuts the log into stretches with equally many events. After each, a snapshot counts the classes
// that were loaded and not unloaded, by name with its numbers left out. In a log of unloads alone,
// all counts therefore fall.
void read_class_log(std::string_view text, const std::string& file, Readings& readings);

}  // namespace leakloop::trend
