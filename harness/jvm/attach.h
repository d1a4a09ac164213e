#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/jvm/discovery.h"
#include "support/error.h"

namespace leakloop {

// The JVM has died, hangs or refuses.
class AttachError : public Error {
 public:
  using Error::Error;
};

struct AttachReply {
  int status = 0;
  std::string text;
};

AttachReply parse_attach_reply(std::string_view bytes);

// Speaks HotSpot's attach protocol: one request a connection, over a Unix socket.
class Attach {
 public:
  // Throws an InputError if the JVM cannot be attached to safely.
  Attach(JvmProcess jvm, double timeout);

  const JvmProcess& process() const { return jvm_; }

  AttachReply request(std::string_view operation, std::vector<std::string> arguments) const;

  // Runs a diagnostic command, as jcmd does.
  AttachReply try_command(const std::string& line) const { return request("jcmd", {line}); }
  std::string command(const std::string& line) const;

  // Empty if this JVM has no such flag; "true" or "false" for a boolean.
  std::string flag(const std::string& name) const;

 private:
  Descriptor try_connect() const;
  Descriptor start_listener() const;
  std::string read_reply(const Descriptor& socket, std::string_view request) const;

  JvmProcess jvm_;
  double timeout_;
  Descriptor tmp_;  // The JVM's own /tmp.
  bool streams_replies_ = false;
};

}  // namespace leakloop
