#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/file.h"

namespace leakloop {

// The last lines of a log, safe to print.
std::string tail_of(const fs::path& log);

// A sentence on a cause that a failed command's output shows and does not explain. It starts with a
// space, and is mostly empty.
std::string hint_for(std::string_view output);

// Whether the end of a log holds the text.
bool log_mentions(const fs::path& log, std::string_view text);

// Cuts a log that another process appends to down to its end, once it is over `most_bytes`.
void trim_log(const fs::path& log, size_t most_bytes);

// Reads a file as it grows, also after it was cut or rotated.
class LogFollower {
 public:
  enum class From : uint8_t { kStart, kEnd };

  LogFollower(fs::path path, From from);

  // Hands over each line that was completed since the last call.
  void read_lines(const std::function<void(std::string_view)>& on_line);

  // What has come of the line that is still being written.
  std::string_view unfinished_line() const { return unfinished_; }

 private:
  void drain(const std::function<void(std::string_view)>& on_line);

  fs::path path_;
  Descriptor file_;
  size_t offset_ = 0;
  std::string unfinished_;
};

}  // namespace leakloop
