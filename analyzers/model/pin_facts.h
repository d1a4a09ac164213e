#pragma once

// What a run knows of one pin, and what the rule made of it. Reports print both.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzers/model/caps.h"
#include "analyzers/model/limit.h"
#include "analyzers/model/pile.h"

namespace leakloop {

// No threshold goes into these. Times are in seconds.
struct PinFacts {
  // What the pin held in one dump.
  struct AtDump {
    int iteration = 0;
    int held = 0;  // Loaders; or for plain objects, entries.
    int from_before =
        0;  // Those of them that were there before the run. The next three leave them out.
    int closed = 0;
    int kept = 0;      // That the last dump still shows.
    int released = 0;  // Of those in the dump before, which this one no longer shows.
    double oldest_seconds = 0;
    bool follows_pause = false;  // The run waited between the dump before and this one.
    // The strict mode needs these two.
    int outdated = 0;     // Its loaders that cannot still be at work, and are this run's concern.
    int old_of_type = 0;  // The loaders of this type that any pin held.

    int of_this_run() const { return held - from_before; }
  };

  // The iterations that made its loaders in the last dump, from the end of the warm-up on.
  struct Generations {
    int count = 0;
    int oldest = 0;
    int newest = 0;
    int longest_gap = 0;
    int lag = 0;  // The fewest iterations by which the newest was behind any dump, as when a cache
                  // hands them on.
    int in_newer_half = 0;      // Of the time from the oldest to the newest that it could have.
    double oldest_seconds = 0;  // The age of the oldest.
    double looped_seconds = 0;  // The same, without the run's pauses.
  };

  // What a pin of plain objects gained between two dumps.
  struct Gain {
    int64_t entries = 0;
    int iterations = 0;

    double rate() const { return iterations == 0 ? 0 : static_cast<double>(entries) / iterations; }
  };

  // Plain objects have counts where loaders have generations.
  struct Gains {
    Gain newer;            // In about the newer half of the run.
    Gain older;            // In about the half of what came before that. None with only two dumps.
    Gain earlier;          // In all that came before the newer half.
    bool is_even = false;  // Each dump found what one rate would give.
    int most_before_release = 0;
    Cost<double> cost_per_iteration;  // Of late, or over the whole run if that is more.
    double bytes_of_all_pins = 0;     // For each iteration, of those that have no limit.
    bool loop_builds = false;         // It makes loaders or reaches a daemon.

    int64_t total() const { return earlier.entries + newer.entries; }
  };

  std::vector<AtDump> dumps;   // Never empty.
  Generations generations;     // For plain objects, the iterations in which it can have gained any.
  std::optional<Gains> gains;  // Only for plain objects.
  int first_iteration = 0;     // Of the series that is judged.
  int warmup_end = 0;
  double seconds_per_iteration = 0;
  std::optional<double> freed_after;  // The age at which its loaders went while the run waited.
  std::optional<double> oldest_went_after;  // The same for only the oldest, since the last dump.

  Limit limit;
  std::optional<int64_t> room;       // For so many more of what it holds, if the JVM has a cap.
  std::optional<Shortage> shortage;  // That cut the run short.
  bool ran_out_of_memory = false;

  const AtDump& last() const { return dumps.back(); }
  int iterations() const { return last().iteration - first_iteration; }
  int quiet_iterations() const { return last().iteration - generations.newest; }
  bool has_let_go() const;
  int most_held() const;

  // No code removes from its holder, and no dump has shown otherwise. So time cannot free its
  // loaders.
  bool has_no_remover() const;
};

// The rows of the rule, in the order in which they are tried. docs/verdict.md has the table.
enum class Ruling : uint8_t {
  kExpires,
  kPilesUp,
  kFreedByWaiting,
  kBreaksStrictMode,
  kMayExpire,
  kWithinLimit,
  kTolerated,
  kWithinBudget,
  kMayGainAgain,
  kLevelledOff,
  kMayBePool,
  kBreaksBudget,
  kMayLevelOff,
  kMayBeCache,
  kTooYoung,
  kLimitUnread,
  kGrows,
  kKeepsTests,  // Only the rule for test suites has this row.
};

std::string_view name_of(Ruling ruling);
std::optional<Ruling> ruling_named(std::string_view name);

std::string_view name_of(Limit::Kind kind);
std::optional<Limit::Kind> limit_kind_named(std::string_view name);

}  // namespace leakloop
