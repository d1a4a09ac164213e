#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace leakloop {

// The bound on a count that is read or summed, so that the sum of two cannot overflow.
constexpr int kLargestCount = 1'000'000'000;

// The loaders of one type, as the JVM counts them.
struct LoaderCount {
  int loaders = 0;
  int64_t classes = 0;
  int64_t bytes = 0;  // Of metaspace.
};

using LoaderCounts = std::map<std::string, LoaderCount>;

// One target after one iteration, with unloading forced. Iteration 0 comes before the first.
struct Sample {
  std::string target;
  int pid = 0;
  int iteration = 0;
  double seconds = 0;          // Since the run began.
  double command_seconds = 0;  // That the iteration's commands took.
  bool failed = false;         // The commands failed, and that was tolerated.
  bool served = false;         // A daemon logged this iteration's build.
  bool up_to_date = false;     // That build had no task to execute.
  LoaderCounts families;
  int64_t classes = 0;
  int64_t loaded = 0;  // Classes, since the sample before; so is `unloaded`.
  int64_t unloaded = 0;
  int64_t metaspace_used = 0;
  int64_t metaspace_committed = 0;
  int64_t heap_used = 0;
  int64_t threads = 0;       // Without the idle ones that their pool will end.
  int64_t descriptors = 0;   // Open files, sockets and pipes.
  int64_t loaders_made = 0;  // Since the sample before, whether or not they are still there.
  // The bytes by which classes passed their earlier peaks in the histogram, since the sample
  // before.
  int64_t heap_gained = 0;
  // The bytes of new objects since the sample before, and what the JVM would have made if it had
  // been left alone for as long. Both are zero where classes already show that it was at work.
  int64_t allocated = 0;
  int64_t allocated_when_idle = 0;
  int64_t resident = 0;  // The process's own memory, in RAM or swapped out.
  int collections = 0;   // That leakloop asked for.
};

// A number that each sample holds. The journal and the CSV file have one entry for each row here.
struct SampleMeasure {
  const char* key;
  int64_t Sample::* value;
};

inline constexpr std::array kSampleMeasures{
    SampleMeasure{"classes", &Sample::classes},
    SampleMeasure{"loaded", &Sample::loaded},
    SampleMeasure{"unloaded", &Sample::unloaded},
    SampleMeasure{"metaspace_used", &Sample::metaspace_used},
    SampleMeasure{"metaspace_committed", &Sample::metaspace_committed},
    SampleMeasure{"heap_used", &Sample::heap_used},
    SampleMeasure{"threads", &Sample::threads},
    SampleMeasure{"descriptors", &Sample::descriptors},
    SampleMeasure{"loaders_made", &Sample::loaders_made},
    SampleMeasure{"heap_gained", &Sample::heap_gained},
    SampleMeasure{"allocated", &Sample::allocated},
    SampleMeasure{"allocated_when_idle", &Sample::allocated_when_idle},
    SampleMeasure{"resident", &Sample::resident},
};

inline int loaders_of(const LoaderCounts& counts, const std::string& type) {
  const auto found = counts.find(type);
  return found == counts.end() ? 0 : found->second.loaders;
}

// Of the types that can leak.
int total_loaders(const LoaderCounts& counts);

}  // namespace leakloop
