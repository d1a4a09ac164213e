#pragma once

// Reads what jmap, jcmd and jstat print, as people save it.

#include <string>
#include <string_view>

#include "analyzers/trend/readings.h"

namespace leakloop::trend {

enum class SeriesKind : uint8_t { kHistogram, kLoaderTable, kJstat, kClassLog, kDump };

std::string_view name_of(SeriesKind kind);

struct TextKind {
  SeriesKind kind = SeriesKind::kHistogram;
  size_t line = 0;  // Of the first row.
};

// A loader table has two names for each type: its own, and that with this suffix for the dead.
constexpr std::string_view kDeadSuffix = " (dead)";

// Adds a snapshot for each table of the text, or for each row of jstat. Errors name `file` and
// the line.
TextKind read_text(std::string_view text, const std::string& file, Readings& readings);

}  // namespace leakloop::trend
