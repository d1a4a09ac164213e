#pragma once

// The connection to the agent in a test JVM, whose code is in harness/junit. Before the first
// class, the agent sends "TOKEN PID". Then it sends a line for each turn. After each line but
// `begin`, it waits for one byte before it goes on.
//
//   begin CLASS   A test class is about to start.
//   end CLASS     It has ended.
//   skip CLASS    It has ended without running a test.
//   exit          The JVM is about to run its shutdown hooks.

#include <atomic>
#include <optional>
#include <string>

#include "support/file.h"

namespace leakloop::suite {

struct Turn {
  enum class Kind : uint8_t { kBegin, kEnd, kSkip, kExit };

  Kind kind = Kind::kBegin;
  std::string test_class;
};

// Nothing for a line that the agent would not send.
std::optional<Turn> parse_turn(std::string_view line);

// Once it is gone, the JVM goes on by itself.
class Channel {
 public:
  // No wait outlasts `is_over`.
  Channel(Descriptor socket, const std::atomic<bool>& is_over)
      : socket_(std::move(socket)), is_over_(is_over) {}

  // The pid of the JVM, which now waits; nothing unless it knows the token. Any user of this
  // machine can connect.
  std::optional<int> greet(const std::string& token);

  // Lets the JVM go on, and waits for its next turn. Nothing if the JVM is lost.
  std::optional<Turn> next_turn();

  // Lets the JVM go on, if it waits.
  void release();

 private:
  std::optional<std::string> read_line();

  Descriptor socket_;
  const std::atomic<bool>& is_over_;
  std::string unread_;
  bool is_waiting_ = false;
};

}  // namespace leakloop::suite
