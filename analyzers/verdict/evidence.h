#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"
#include "analyzers/model/sample_series.h"

namespace leakloop::verdict {

// Sums over every sample, since a long run keeps only some of the samples themselves.
struct Totals {
  struct Work {
    int iterations = 0;
    int last_iteration = 0;

    void add(int iteration) { *this = {iterations + 1, iteration}; }
  };
  int failed = 0;
  // The rest is of the iterations after the warm-up whose commands succeeded.
  int judged = 0;
  int served = 0;    // By a daemon.
  Work on_classes;   // A daemon served a build, or classes came or went.
  Work of_any_kind;  // The same, or it allocated more than an idle JVM.
  int barren = 0;    // Classes were loaded and none unloaded.
  int64_t unloaded = 0;
};

// What is known of a test JVM beside its samples and dumps.
struct SuiteProgress {
  std::vector<TestSample> samples;
  int classes = 0;              // That have ended, and ran at least one test.
  double test_seconds = 0;      // For which tests have run.
  double sampling_seconds = 0;  // For which samples have held them up.
  bool has_overlapped = false;  // A class began while another one ran.
  bool has_exited = false;
};

// What the verdict on one target is reached from: its samples, the lives of its loaders, the
// findings of its dumps, and the facts about the run that none of those hold.
struct Evidence {
  // The series starts after the iteration `origin`. A daemon has no sample then.
  Evidence(std::string target, int origin, int warmup)
      : target(std::move(target)), origin(origin), lives(origin + warmup) {}

  void add(Sample sample);
  void add(DumpFindings dump);
  void add_pause(double length, double until);

  const Sample& last_sample() const { return samples.kept().back(); }
  int last_iteration() const { return samples.empty() ? origin : last_sample().iteration; }
  int iterations() const { return last_iteration() - origin; }

  // The seconds of an iteration at the full pace, its sample included.
  double seconds_per_iteration() const;

  // Whether the loop builds or redeploys: it reaches a daemon, or makes loaders again and again.
  bool loop_builds() const;

  // Whether the JVM threw an OutOfMemoryError.
  bool ran_out_of_memory() const;

  std::string target;
  int origin;
  SampleSeries samples;
  Totals totals;
  Lives lives;
  std::vector<DumpFindings> dumps;
  SuiteProgress suite;

  double seconds = 0;         // Of the run, at the latest sample, dump or pause.
  double paused_seconds = 0;  // In all.
  double paused_since_sample = 0;
  std::optional<Shortage> shortage;  // Once this is set, no more iterations can be had.

  std::vector<ClassSeries> multiplying;
  std::vector<GrowingClass> growing_classes;
  Caps caps;
  std::string obstacle;      // Why it cannot be judged, and what to try.
  std::string dump_trouble;  // Why a dump for plain objects failed. The run goes on without those.
  std::optional<FailureRecord> failure;
};

}  // namespace leakloop::verdict
