#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/fingerprints.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/model/result.h"

namespace leakloop::verdict {

enum class Mode : uint8_t { kTrend, kStrict };
enum class DumpWhen : uint8_t { kLeak, kAlways, kNever };

// The part of a scenario that the verdict depends on. Times are in seconds.
struct Policy {
  int iterations = 30;  // The plan. Confirming may add to it, and a cap may cut it short.
  std::optional<double> duration;
  int warmup = 3;
  double settle = 5;
  double confirm = 90;  // Idle threads and connections are usually kept alive for a minute.
  bool stop_on_leak = false;

  Mode mode = Mode::kTrend;
  int tolerance = 0;
  int max_held = 25;
  std::vector<std::string> ignore;
  std::map<std::string, double> budgets;  // The growth allowed each iteration, by resource.
  KnownLeaks known;
  bool allow_idle = false;
  bool is_about_loaders = false;  // So allocation alone does not show that the loop works.
  DumpWhen dump_when = DumpWhen::kLeak;

  // Whether loaders of this type can leak, and are not ignored.
  bool judges(const std::string& type) const {
    return can_leak(type) && !matches_any(ignore, type, type);
  }
};

}  // namespace leakloop::verdict
