#include "analyzers/verdict/room.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyzers/verdict/series.h"

namespace leakloop::verdict {
namespace {

// The shares of what a JVM has free after its warm-up that a run may use up. Beyond that share of
// the heap, collectors thrash.
constexpr double kUsableHeapShare = 0.7;
constexpr double kUsableMetaspaceShare = 0.9;
constexpr double kUsableContainerShare = 0.8;
constexpr size_t kRecentSamples = 32;

// The JVM holds committed memory against the cap; a daemon that expires watches what is used.
int64_t Sample::* capped_measure(const Caps& caps) {
  return caps.expires_at > 0 ? &Sample::metaspace_used : &Sample::metaspace_committed;
}

double memory_for_jvm(const Caps& caps) {
  return caps.container == 0 ? 0 : static_cast<double>(caps.container - caps.beside_jvm);
}

// The size at which a run has used this share of what was free after its warm-up; zero without a
// cap.
double ceiling_of(double cap, double share, int64_t Sample::* measure, const Evidence& evidence) {
  if (cap == 0 || evidence.samples.empty()) return 0;
  const auto start =
      static_cast<double>(evidence.samples.from(evidence.lives.warmup_end()).*measure);
  return start + share * (cap - start);
}

// A Gradle daemon may quit once its whole heap is that full. If it starts near there, it gets the
// smaller share of the rest.
double ceiling_of_heap(const Evidence& evidence) {
  const auto cap = static_cast<double>(evidence.caps.heap);
  if (evidence.caps.expires_at == 0)
    return ceiling_of(cap, kUsableHeapShare, &Sample::heap_used, evidence);
  return std::max(kUsableHeapShare * cap,
                  ceiling_of(cap, 1 - kUsableHeapShare, &Sample::heap_used, evidence));
}

// One largest step is kept in hand, since an iteration also needs room for its garbage. The first
// half of the samples is left out: early iterations also load classes that stay.
double room_below(double limit, int64_t Sample::* measure, const Evidence& evidence) {
  const std::vector<Sample>& samples = evidence.samples.kept();
  const auto recent = std::span(samples).last(std::min(kRecentSamples, samples.size() / 2 + 1));
  if (limit == 0 || samples.size() < 3) return HUGE_VAL;
  int64_t largest_step = 0;
  for (size_t index = 1; index < recent.size(); ++index) {
    largest_step = std::max(largest_step, recent[index].*measure - recent[index - 1].*measure);
  }
  const int64_t used = recent.back().*measure;
  const double rate = static_cast<double>(used - recent.front().*measure) /
                      std::max(1, recent.back().iteration - recent.front().iteration);
  return rate > 0 ? (limit - static_cast<double>(used + largest_step)) / rate : HUGE_VAL;
}

std::optional<Forecast> forecast_of(int64_t Sample::* measure, double cap,
                                    const Evidence& evidence) {
  const Series sizes = after_warmup(evidence, measure);
  if (cap <= 0 || sizes.size() < 3) return std::nullopt;
  // The early iterations also load classes that stay.
  const double rate = slope(std::span(sizes).subspan(sizes.size() / 3)) / evidence.samples.stride();
  if (rate < 1) return std::nullopt;
  const int64_t size = evidence.last_sample().*measure;
  const double left = std::ceil((cap - static_cast<double>(size)) / rate);
  constexpr double kNever = 1e8;
  if (left > kNever) return std::nullopt;
  return Forecast{evidence.last_iteration() + static_cast<int>(std::max(left, 1.0)),
                  {.is_of_committed = measure == &Sample::metaspace_committed,
                   .bytes = size,
                   .per_iteration = rate,
                   .limit = std::llround(cap),
                   .is_of_container = measure == &Sample::resident}};
}

}  // namespace

Room room_in_iterations(const Evidence& evidence) {
  const Caps& caps = evidence.caps;
  const double ceiling = caps.metaspace > 0
                             ? ceiling_of(caps.fatal_metaspace(), kUsableMetaspaceShare,
                                          capped_measure(caps), evidence)
                             : static_cast<double>(caps.machine);
  const double metaspace = room_below(ceiling, capped_measure(caps), evidence);
  const double heap = room_below(ceiling_of_heap(evidence), &Sample::heap_used, evidence);
  const double container = room_below(
      ceiling_of(memory_for_jvm(caps), kUsableContainerShare, &Sample::resident, evidence),
      &Sample::resident, evidence);
  return std::ranges::min({Room{metaspace, Shortage::kMetaspace}, Room{heap, Shortage::kHeap},
                           Room{container, Shortage::kContainer}},
                          {}, &Room::iterations);
}

// The JVM tells the sizes only of types of loader. The classes of one type are much alike in size,
// while its loaders are not.
double metaspace_per_class(const std::string& type, int iteration, const Evidence& evidence) {
  const LoaderCounts& counts = evidence.samples.from(iteration).families;
  const LoaderCount count = counts.contains(type) ? counts.at(type) : LoaderCount{};
  return static_cast<double>(count.bytes) /
         static_cast<double>(std::max<int64_t>(1, count.classes));
}

std::optional<int64_t> room_for_loaders(const Family& family, int iteration,
                                        const Evidence& evidence) {
  if (evidence.failure && evidence.failure->out_of_metaspace) return 0;
  if (evidence.samples.empty()) return std::nullopt;
  const Sample& sample = evidence.samples.from(iteration);
  double room = HUGE_VAL;
  const auto fit_into = [&](double cap, int64_t used, double bytes_of_all) {
    if (cap > 0 && bytes_of_all > 0)
      room = std::min(room, (cap - static_cast<double>(used)) * family.old_loaders / bytes_of_all);
  };
  fit_into(static_cast<double>(evidence.caps.heap), sample.heap_used,
           static_cast<double>(family.freed_bytes));
  fit_into(evidence.caps.fatal_metaspace(), sample.*capped_measure(evidence.caps),
           metaspace_per_class(family.type, iteration, evidence) *
               static_cast<double>(family.freed_classes));
  if (room == HUGE_VAL) return std::nullopt;
  return static_cast<int64_t>(std::clamp<double>(room, 0, kLargestCount));
}

// A young JVM's memory also rises as it first touches its heap. So the container counts only if it
// is too small for the JVM's own caps, or for the few GiB that an uncapped metaspace can reach.
std::optional<Forecast> forecast(const Evidence& evidence) {
  const Caps& caps = evidence.caps;
  const std::optional<Forecast> of_metaspace =
      forecast_of(capped_measure(caps), caps.fatal_metaspace(), evidence);
  const auto own_caps =
      static_cast<double>(caps.heap + (caps.metaspace > 0 ? caps.metaspace : caps.machine));
  if (memory_for_jvm(caps) > own_caps) return of_metaspace;
  const std::optional<Forecast> of_container =
      forecast_of(&Sample::resident, memory_for_jvm(caps), evidence);
  return !of_metaspace || (of_container && of_container->iteration < of_metaspace->iteration)
             ? of_container
             : of_metaspace;
}

}  // namespace leakloop::verdict
