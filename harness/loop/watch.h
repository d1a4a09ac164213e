#pragma once

#include <cstdint>
#include <optional>

#include "analyzers/model/result.h"
#include "analyzers/verdict/watch_plan.h"
#include "support/file.h"

namespace leakloop {

struct WatchRequest {
  int pid = 0;
  fs::path folder;
  std::string command;  // That repeats it.
  verdict::WatchPlan plan;
  std::optional<double> duration;
  std::optional<int> count;  // Of intervals.
  double confirm = verdict::Policy().confirm;
  fs::path dump_dir;
  bool collects = false;
  bool takes_histograms = false;
};

// Samples a JVM that something else drives, until a limit or Ctrl-C. Unless the request opts in,
// it only reads counters, and never attaches.
RunResult watch_jvm(const WatchRequest& request);

}  // namespace leakloop
