#include "harness/cli/output.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "harness/os/terminal.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::cli {

int exit_code(Verdict verdict) {
  switch (verdict) {
    case Verdict::kPass:
      return 0;
    case Verdict::kLeak:
      return 1;
    case Verdict::kFailed:
      return 4;
    case Verdict::kInterrupted:
      return 130;
    default:
      return 3;
  }
}

int bisect_exit_code(Verdict verdict) {
  constexpr int kSkip = 125;
  return verdict == Verdict::kInconclusive || verdict == Verdict::kFailed ? kSkip
                                                                          : exit_code(verdict);
}

reports::Colour colour_of_output() {
  const bool wanted = std::getenv("NO_COLOR") == nullptr && is_capable_terminal(STDOUT_FILENO);
  return wanted ? reports::Colour::kOn : reports::Colour::kOff;
}

void print(std::string_view text) {
  clear_progress_line();
  if (!(std::cout << text << std::flush)) throw WriteError("standard output");
}

void tell(std::string_view line) {
  clear_progress_line();
  std::cerr << printable(line) << '\n';
}

size_t row_limit(int top, bool is_for_program) {
  constexpr size_t kScreenful = 25;
  if (top < 0) return is_for_program ? SIZE_MAX : kScreenful;
  return top == 0 ? SIZE_MAX : static_cast<size_t>(top);
}

void check_writable(const fs::path& file) {
  if (fs::exists(file) && !fs::is_regular_file(file)) {
    throw InputError("{}: is not a plain file, so it cannot be replaced", file.string());
  }
  if (access(fs::absolute(file).parent_path().c_str(), W_OK) != 0) {
    throw InputError("{}: cannot be written: {}", file.string(), errno_text());
  }
}

}  // namespace leakloop::cli
