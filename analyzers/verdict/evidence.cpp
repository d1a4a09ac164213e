#include "analyzers/verdict/evidence.h"

#include <algorithm>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

void Evidence::add(Sample sample) {
  seconds = std::max(seconds, sample.seconds);
  paused_since_sample = 0;
  totals.failed += sample.failed ? 1 : 0;
  if (sample.iteration > lives.warmup_end() && !sample.failed) {
    ++totals.judged;
    totals.served += sample.served ? 1 : 0;
    const bool has_allocated = sample.allocated > 2 * sample.allocated_when_idle + kBytesOfWork;
    const bool has_moved_classes = sample.served || sample.loaded > 0 || sample.unloaded > 0;
    if (has_moved_classes) totals.on_classes.add(sample.iteration);
    if (has_moved_classes || has_allocated) totals.of_any_kind.add(sample.iteration);
    totals.barren += sample.loaded > 0 && sample.unloaded == 0 && !sample.served ? 1 : 0;
    totals.unloaded += std::clamp<int64_t>(sample.unloaded, 0, kLargestCount);
  }
  samples.add(std::move(sample));
}

void Evidence::add(DumpFindings dump) {
  seconds = std::max(seconds, dump.seconds + dump.cost_seconds);
  paused_seconds = std::max(paused_seconds, dump.paused_seconds);  // For a run that is resumed.
  dumps.push_back(std::move(dump));
}

void Evidence::add_pause(double length, double until) {
  seconds = until;
  paused_seconds += length;
  paused_since_sample += length;
}

double Evidence::seconds_per_iteration() const {
  if (samples.empty()) return 0;
  double spent = seconds - samples.kept().front().seconds - paused_seconds;
  for (const DumpFindings& dump : dumps) spent -= dump.cost_seconds;
  return std::max(0.0, spent) / std::max(1, last_iteration() - lives.first_iteration());
}

bool Evidence::loop_builds() const {
  const int least = std::clamp(totals.judged, 1, kLeastGenerations);
  return totals.served > 0 || std::ranges::any_of(lives.types(), [&](const auto& entry) {
           return entry.second.judged_generations >= least;
         });
}

bool Evidence::ran_out_of_memory() const {
  return (failure && failure->out_of_metaspace) || (!dumps.empty() && dumps.back().post_mortem);
}

}  // namespace leakloop::verdict
