#include "harness/os/input_pipe.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>

namespace leakloop {

void make_input_pipe(const fs::path& path) {
  fs::remove(path);
  if (mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0) throw WriteError(path);
}

bool send_line(const fs::path& pipe, std::string_view line) {
  const Descriptor input = try_open(pipe, O_RDWR | O_NONBLOCK);
  if (!input) throw WriteError(pipe);
  const std::string text = std::string(line) + "\n";
  return write(input.get(), text.data(), text.size()) == std::ssize(text);
}

}  // namespace leakloop
