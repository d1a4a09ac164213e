#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/result.h"

namespace leakloop::verdict {

struct Suspect {
  std::string type;
  int baseline = 0;  // Its lowest count soon after the warm-up.
  double per_iteration = 0;
};

inline std::vector<std::string> types_of(const std::vector<Suspect>& suspects) {
  std::vector<std::string> types;
  types.reserve(suspects.size());
  for (const Suspect& suspect : suspects) types.push_back(suspect.type);
  return types;
}

struct DumpFindings {
  int iteration = 0;
  double seconds = 0;
  std::vector<Family> families;
};

// One look into some suspects: dumps, with iterations between them.
struct Inquiry {
  int iteration = 0;  // At which it was opened.
  std::vector<Suspect> suspects;
  std::vector<DumpFindings> dumps;
  bool post_mortem = false;  // Its one dump was written on OutOfMemoryError.
};

// The counts after a wait for loaders to go.
struct Settling {
  int iteration = 0;
  LoaderCounts counts;
};

// What ended a run early.
struct Mishap {
  std::string text;
  bool out_of_metaspace = false;
};

// Classes whose names differ only in numbers, and that stay loaded.
struct ClassSeries {
  std::string pattern;
  int64_t count = 0;
  std::string source;
};

// A class that gains a steady number of instances.
struct GrowingClass {
  std::string name;
  double per_iteration = 0;
  std::string holder;  // A folded path; empty without a dump.
};

// All that is known of one JVM.
struct Evidence {
  std::string target;
  int origin = 0;  // The iteration after which its series starts. A daemon has no sample then.
  std::vector<Sample> samples;
  std::vector<Settling> settlings;
  std::vector<Inquiry> inquiries;
  std::optional<DumpFindings> baseline;  // For the strict mode.
  std::vector<ClassSeries> multiplying;
  std::vector<GrowingClass> growing_classes;
  int64_t max_metaspace = 0;
  double expires_at = 0;  // The share of the cap at which a daemon quits; zero if it does not.
  std::string obstacle;   // Why it cannot be judged, and what to try.
  std::optional<Mishap> mishap;

  int last_iteration() const { return samples.empty() ? origin : samples.back().iteration; }
  int iterations() const { return last_iteration() - origin; }

  // The first sample from that iteration on, or else the last.
  const Sample& sample_at(int iteration) const {
    const auto found = std::ranges::lower_bound(samples, iteration, {}, &Sample::iteration);
    return found == samples.end() ? samples.back() : *found;
  }
};

}  // namespace leakloop::verdict
