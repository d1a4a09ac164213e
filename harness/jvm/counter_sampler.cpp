#include "harness/jvm/counter_sampler.h"

#include <utility>

namespace leakloop {

Sample CounterSampler::next(const PerfData& counters) {
  const std::pair now(
      counters.number("java.cls.loadedClasses") + counters.number("java.cls.sharedLoadedClasses"),
      counters.number("java.cls.unloadedClasses") +
          counters.number("java.cls.sharedUnloadedClasses"));
  const std::pair before = std::exchange(loaded_and_unloaded_, now).value_or(now);
  Sample sample{.classes = now.first - now.second,
                .loaded = now.first - before.first,
                .unloaded = now.second - before.second,
                .metaspace_used = counters.number("sun.gc.metaspace.used"),
                .metaspace_committed = counters.number("sun.gc.metaspace.capacity"),
                .threads = counters.number("java.threads.live")};
  for (const auto& [name, value] : counters.numbers) {
    if (name.starts_with("sun.gc.generation.") && name.ends_with(".used"))
      sample.heap_used += value;
  }
  return sample;
}

}  // namespace leakloop
