#pragma once

// Gets the agent of harness/junit into a build's test JVMs, and changes no file of the project.

#include <string>

#include "harness/os/child.h"

namespace leakloop::suite {

// The agent's files, in a temporary folder that goes with this object.
class Agent {
 public:
  // It will connect to this port on loopback, and give this token.
  Agent(int port, const std::string& token);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent();

  // Each Maven or Gradle that the command starts directly gets an option. If it starts neither, as
  // a script does not, each JVM below it gets the agent by JAVA_TOOL_OPTIONS.
  Command added_to(const std::string& command, const std::map<std::string, std::string>& env) const;

 private:
  fs::path folder_;
};

// Whether the word of a shell command names Maven, its wrapper or its daemon.
bool is_maven(std::string_view word);

}  // namespace leakloop::suite
