#pragma once

// The cases of the test plugin.

#include <string>
#include <vector>

namespace leakloop::test {

// Each is named after its cause.
inline const std::vector<std::string> kStrong{
    "static-field",      "thread-local",
    "running-thread",    "context-class-loader",
    "shutdown-hook",     "mbean",
    "jmx-listener",      "jdbc-driver",
    "security-provider", "timer-task",
    "scheduled-task",    "stack-local",
    "rmi-export",        "jvm-default",
    "logging-handler",   "bean-introspector",
    "class-value",       "imageio-registry",
    "awt-app-context",   "exception-backtrace",
    "weak-map-value",    "child-loader",
    "predecessor-chain", "cleaner-action",
    "jni-global",        "library-cache",
    "logging-level",     "inherited-access-control-context",
    "thread-group"};

inline const std::vector<std::string> kSoft{"soft-bean-introspector", "resource-bundle",
                                            "serialization-cache", "property-editor"};

inline bool exists_on(const std::string& name, int jdk) {
  if (name == "logging-level") return jdk == 8;
  if (name == "thread-group") return jdk < 19;
  if (name == "library-cache") return jdk >= 17;  // As Debian's Jackson needs.
  return name != "inherited-access-control-context" || jdk < 24;
}

}  // namespace leakloop::test
