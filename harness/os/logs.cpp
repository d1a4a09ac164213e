#include "harness/os/logs.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "harness/os/descriptors.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kBlockBytes = size_t{256} << 10;

std::string read_end(const Descriptor& file, size_t bytes) {
  return read_from(file, size_of(file) - std::min(size_of(file), bytes), bytes);
}

}  // namespace

std::string tail_of(const fs::path& log) {
  constexpr size_t kLines = 20;
  const std::string end = read_end(try_open(log, O_RDONLY), 8192);
  const std::vector<std::string_view> lines = lines_of(trimmed(end));
  std::string tail;
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), kLines))) {
    tail += printable(line) + "\n";
  }
  return tail;
}

std::string hint_for(std::string_view output) {
  if (!contains(output, "PKIX path") && !contains(output, "valid certification path")) return "";
  return " The JDK does not trust the repository's certificate. One that JAVA_HOME names may bring "
         "its own certificates, without those of this system: unset JAVA_HOME, or add "
         "-Djavax.net.ssl.trustStore=/etc/ssl/certs/java/cacerts to MAVEN_OPTS or GRADLE_OPTS.";
}

bool log_mentions(const fs::path& log, std::string_view text) {
  return contains(read_end(try_open(log, O_RDONLY), kBlockBytes), text);
}

void trim_log(const fs::path& log, size_t most_bytes) {
  const Descriptor file = try_open(log, O_RDWR | O_APPEND);
  if (size_of(file) <= most_bytes) return;
  const std::string end = read_end(file, std::min(most_bytes / 2, kBlockBytes));
  if (ftruncate(file.get(), 0) != 0) throw WriteError(log);
  write_all(file, "[leakloop cut this log to keep to logs.max_size]\n" + end, log);
}

LogFollower::LogFollower(fs::path path, From from)
    : path_(std::move(path)),
      file_(try_open(path_, O_RDONLY | O_NONBLOCK | O_NOFOLLOW)),
      offset_(from == From::kEnd ? size_of(file_) : 0) {}

void LogFollower::read_lines(const std::function<void(std::string_view)>& on_line) {
  drain(on_line);
  std::error_code missing;
  if (file_ && fs::equivalent(path_, path_of(file_), missing)) return;
  *this = LogFollower(path_, From::kStart);
  drain(on_line);
}

void LogFollower::drain(const std::function<void(std::string_view)>& on_line) {
  const size_t end = size_of(file_);
  if (end < offset_) offset_ = 0;
  while (offset_ < end) {
    const std::string block = read_from(file_, offset_, kBlockBytes);
    if (block.empty()) return;
    offset_ += block.size();
    unfinished_ += block;
    // A line longer than a block is handed over in parts.
    const size_t newline = unfinished_.rfind('\n');
    const bool is_endless = newline == std::string::npos && unfinished_.size() > kBlockBytes;
    const size_t whole = is_endless ? unfinished_.size() : newline + 1;
    for (const std::string_view line : lines_of(std::string_view(unfinished_).substr(0, whole))) {
      on_line(line);
    }
    unfinished_.erase(0, whole);
  }
}

}  // namespace leakloop
