#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leakloop {

// Valid UTF-8 on one line, with nothing that a terminal would act on.
std::string printable(std::string_view text);

// "1.5 MiB".
std::string format_bytes(double bytes);

// "350 ms", "42 s", "3 min 05 s", "8 h 00 min".
std::string format_duration(double seconds);

// "1 loader", "2 loaders", "2 classes".
std::string count_of(int64_t count, std::string_view noun);

// Removes the first line, and returns it without its end.
std::string_view take_line(std::string_view& text);

// Without line ends; a last line that has none is included.
std::vector<std::string_view> lines_of(std::string_view text);

std::string_view trimmed(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Shell-style matching in which `*` also crosses dots and slashes.
bool matches_glob(const std::string& pattern, const std::string& text);

// One word for `sh`, whatever the text holds.
std::string shell_quoted(std::string_view text);

// A command for `sh` that passes on exactly these words.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace leakloop
