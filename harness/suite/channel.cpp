#include "harness/suite/channel.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "harness/os/descriptors.h"
#include "harness/os/waiting.h"
#include "support/regex.h"

namespace leakloop::suite {

std::optional<Turn> parse_turn(std::string_view line) {
  using enum Turn::Kind;
  if (line == "exit") return Turn{kExit};
  for (const auto& [word, kind] : {std::pair<std::string_view, Turn::Kind>("begin ", kBegin),
                                   {"end ", kEnd},
                                   {"skip ", kSkip}}) {
    if (line.starts_with(word)) return Turn{kind, std::string(line.substr(word.size()))};
  }
  return std::nullopt;
}

std::optional<std::string> Channel::read_line() {
  constexpr size_t kLongestLine = 1 << 16;  // No name in a class file is longer.
  constexpr double kSecondsBetweenChecks = 0.05;
  while (unread_.find('\n') == std::string::npos) {
    throw_if_interrupted();
    if (!has_input(socket_, kSecondsBetweenChecks)) {
      if (is_over_) return std::nullopt;
      continue;
    }
    std::array<char, 4096> buffer{};
    const ssize_t count = read(socket_.get(), buffer.data(), buffer.size());
    if (count <= 0 || unread_.size() > kLongestLine) return std::nullopt;
    unread_.append(buffer.data(), static_cast<size_t>(count));
  }
  std::string line = unread_.substr(0, unread_.find('\n'));
  unread_.erase(0, line.size() + 1);
  return line;
}

std::optional<int> Channel::greet(const std::string& token) {
  int pid = 0;
  if (!full_match(read_line().value_or(""), token + R"( (\d+))", &pid)) return std::nullopt;
  is_waiting_ = true;
  return pid;
}

std::optional<Turn> Channel::next_turn() {
  release();
  const std::optional<std::string> line = read_line();
  std::optional<Turn> turn = line ? parse_turn(*line) : std::nullopt;
  is_waiting_ = turn && turn->kind != Turn::Kind::kBegin;
  return turn;
}

void Channel::release() {
  if (std::exchange(is_waiting_, false)) send_whole(socket_, "\n");
}

}  // namespace leakloop::suite
