#include "harness/os/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include <boost/nowide/convert.hpp>
#include <fmt/format.h>

#include "harness/os/waiting.h"
#include "support/progress.h"

namespace leakloop {
namespace {

constexpr std::string_view kClearLine = "\r\x1B[K";

}  // namespace

// A line that wraps cannot be redrawn.
void draw_progress_line(const std::string& line) {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const size_t columns = size.ws_col > 1 ? size.ws_col : 80;
  std::cerr << kClearLine
            << boost::nowide::narrow(boost::nowide::widen(line).substr(0, columns - 1));
}

bool is_capable_terminal(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void clear_progress_line() {
  if (is_capable_terminal(STDERR_FILENO)) std::cerr << kClearLine;
}

void show_analysis_progress() {
  if (!is_capable_terminal(STDERR_FILENO)) return;
  set_progress_listener(
      [next = monotonic_seconds() + 0.3](std::string_view stage, double done) mutable {
        if (monotonic_seconds() < next) return;
        next = monotonic_seconds() + 0.1;
        const auto filled = static_cast<size_t>(std::clamp(done, 0.0, 1.0) * 30);
        draw_progress_line(
            fmt::format("{:<10} [{:<30}] {:3.0f}%", stage, std::string(filled, '#'), done * 100));
      });
}

}  // namespace leakloop
