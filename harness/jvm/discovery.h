#pragma once

// Finds JVMs, without touching them.

#include <optional>
#include <string>
#include <vector>

#include "harness/jvm/perf_data.h"
#include "harness/os/processes.h"

namespace leakloop {

struct JvmProcess {
  ProcessStatus status;
  fs::path library;    // Its libjvm.so.
  fs::path perf_file;  // Empty if the JVM shares no counters.
  bool is_openj9 = false;

  int pid() const { return status.identity.pid; }
  PerfData counters() const;

  // The main class or jar, with its arguments.
  std::string command() const;

  // Why attaching cannot work or could do harm; empty if nothing is known against it.
  std::string refusal() const;
};

// Empty if the process is gone, is no JVM, or cannot be looked into.
std::optional<JvmProcess> find_jvm(int pid);

// Throws an InputError that says what the process is instead.
JvmProcess require_jvm(int pid);

std::vector<JvmProcess> list_jvms();

}  // namespace leakloop
