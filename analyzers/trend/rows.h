#pragma once

// Single lines of the text formats.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace leakloop::trend {

using Words = std::span<const std::string_view>;  // All of one line.

void split_words(std::string_view line, std::vector<std::string_view>& words);

// The class name that `text` starts with. Kotlin puts a function's name, spaces and all, into
// those of its inner classes: "a.CartTest$adds an item$1".
std::string_view leading_class_name(std::string_view text);

struct Row {
  std::string_view name;  // Empty for the hidden classes of the loader above.
  int64_t count = 0;
  int64_t bytes = 0;
  int64_t rank = 0;  // Zero if the rows are not numbered.
  bool is_dead = false;
};

// "1:  171  44312  [C (java.base@17)", with or without the rank.
std::optional<Row> histogram_row(Words words);

// Of jmap -permstat or -clstats, or of VM.classloader_stats.
std::optional<Row> loader_row(Words words);

// Numbers only, with a point or a comma for decimals. A "-" reads as zero.
std::optional<std::vector<double>> jstat_row(Words words);

// The columns that jstat prints when it prints this many; empty if it never does.
std::vector<std::string_view> usual_jstat_header(size_t columns);

// Seconds since 1970, from a date as ISO 8601 or `date` writes it.
std::optional<double> time_in(std::string_view line);

}  // namespace leakloop::trend
