#include "analyzers/verdict/facts.h"

#include <algorithm>
#include <array>
#include <climits>
#include <ranges>

#include "analyzers/verdict/room.h"

namespace leakloop::verdict {
namespace {

using Loaders = std::span<const HeldLoader>;

// Loaders cannot be told apart from dump to dump, but their generations can. So the ones that a
// pin has kept are those that are no newer than the newest that it held before.
int kept_since(Loaders before, Loaders now) {
  if (before.empty()) return 0;
  return static_cast<int>(
      std::min(before.size(), now.size() - made_after(before.back().generation, now).size()));
}

double age_of_oldest(Loaders loaders, const DumpFindings& dump) {
  return loaders.empty() ? 0 : dump.seconds - loaders.front().born;
}

bool has_pause_between(const Sighting& before, const Sighting& after) {
  return after.dump->paused_seconds > before.dump->paused_seconds;
}

// Several loaders from before the run are another run's doing, and one is a first generation. The
// last iteration's loader may be closed and still be at work.
int count_outdated(const Sighting& sighting, int first_iteration) {
  const Loaders loaders = sighting.loaders.size() == 1
                              ? sighting.loaders
                              : made_after(first_iteration, sighting.loaders);
  return static_cast<int>(loaders.size() -
                          made_after(sighting.dump->iteration - 1, loaders).size());
}

int count_old_of_type(const DumpFindings& dump, const std::string& type) {
  int count = 0;
  for (const Family& family : dump.families) {
    if (family.type == type) count = std::min(count + family.old_loaders, kLargestCount);
  }
  return count;
}

std::vector<PinFacts::AtDump> count_each_dump(std::span<const Sighting> sightings,
                                              const std::string& type, int first_iteration) {
  const auto of_this_run = [&](const Sighting& each) {
    return made_after(first_iteration, each.loaders);
  };
  std::vector<PinFacts::AtDump> dumps;
  const Sighting* before = &sightings.front();
  for (const Sighting& sighting : sightings) {
    const Loaders own = of_this_run(sighting);
    const Loaders earlier = of_this_run(*before);
    dumps.push_back({.iteration = sighting.dump->iteration,
                     .held = static_cast<int>(sighting.loaders.size()),
                     .from_before = static_cast<int>(sighting.loaders.size() - own.size()),
                     .closed = static_cast<int>(std::ranges::count(own, true, &HeldLoader::closed)),
                     .kept = kept_since(own, of_this_run(sightings.back())),
                     .released = static_cast<int>(earlier.size()) - kept_since(earlier, own),
                     .oldest_seconds = age_of_oldest(sighting.loaders, *sighting.dump),
                     .follows_pause = has_pause_between(*before, sighting),
                     .outdated = count_outdated(sighting, first_iteration),
                     .old_of_type = count_old_of_type(*sighting.dump, type)});
    before = &sighting;
  }
  return dumps;
}

int least_lag(std::span<const Sighting> sightings) {
  int lag = INT_MAX;
  for (const Sighting& sighting : sightings.first(sightings.size() - 1)) {
    if (!sighting.loaders.empty())
      lag = std::min(lag, sighting.dump->iteration - sighting.loaders.back().generation);
  }
  // The loader of the last iteration may be in use.
  return lag == INT_MAX ? 1 : std::max(lag, 1);
}

PinFacts::Generations describe_generations(std::span<const Sighting> sightings, int warmup_end) {
  const DumpFindings& dump = *sightings.back().dump;
  const Loaders judged = made_after(warmup_end, sightings.back().loaders);
  const std::vector<int> all = generations_of(judged);
  if (all.empty()) return {};
  int longest_gap = 0;
  for (size_t index = 1; index < all.size(); ++index)
    longest_gap = std::max(longest_gap, all[index] - all[index - 1]);
  const int lag = std::min(least_lag(sightings), std::max(1, dump.iteration - all.back()));
  const int middle = all.front() + (dump.iteration - lag - all.front()) / 2;
  return {.count = static_cast<int>(all.size()),
          .oldest = all.front(),
          .newest = all.back(),
          .longest_gap = longest_gap,
          .lag = lag,
          .in_newer_half = static_cast<int>(all.end() - std::ranges::upper_bound(all, middle)),
          .oldest_seconds = age_of_oldest(judged, dump),
          .looped_seconds = age_of_oldest(judged, dump) - dump.paused_seconds};
}

// The age at which the oldest loader of a sighting went, if it did so during a pause.
std::optional<double> delay_of_oldest(const Sighting& sighting, const std::string& type,
                                      const Lives& lives) {
  if (sighting.loaders.empty()) return std::nullopt;
  const HeldLoader& oldest = sighting.loaders.front();
  const std::optional<double> went = lives.released_at(type, oldest.generation);
  if (!went || *went < sighting.dump->seconds) return std::nullopt;
  return *went - oldest.born;
}

// The seconds within which a wait freed all that the pin held before it. A cache that is bounded by
// its size loses loaders only to iterations, and stays as full as it was.
std::optional<double> delay_of_release(std::span<const Sighting> sightings, const std::string& type,
                                       const Lives& lives) {
  for (size_t index = 1; index < sightings.size(); ++index) {
    const Sighting& before = sightings[index - 1];
    const Sighting& after = sightings[index];
    if (before.loaders.empty() || !has_pause_between(before, after) ||
        kept_since(before.loaders, after.loaders) > 0)
      continue;
    if (const std::optional<double> delay = delay_of_oldest(before, type, lives)) return delay;
    if (2 * after.loaders.size() < before.loaders.size())
      return age_of_oldest(before.loaders, *after.dump);
  }
  return std::nullopt;
}

// Threads and the JDK's registries keep whatever they are given, until some code takes it back.
bool has_no_limit_by_nature(Cause cause) {
  using enum Cause;
  constexpr std::array kCauses{kShutdownHook,     kThreadGroup, kRunningThread,   kTimerTask,
                               kScheduledTask,    kJmxListener, kMbean,           kJdbcDriver,
                               kSecurityProvider, kRmiExport,   kLoggingHandler,  kImageioRegistry,
                               kCleanerAction,    kThreadLocal, kPredecessorChain};
  return std::ranges::count(kCauses, cause) > 0;
}

Limit limit_of(const Pin& pin) {
  const bool is_implied =
      pin.limit.kind == Limit::Kind::kUnknown && has_no_limit_by_nature(pin.cause);
  return is_implied ? Limit{Limit::Kind::kEmptiedElsewhere} : pin.limit;
}

// Carried loaders stay as long as those that carry them, so the carrier's limit counts for them.
Limit deciding_limit(const Pin& pin, const DumpFindings& dump) {
  if (!pin.carried) return limit_of(pin);
  for (const Family& family : dump.families) {
    for (const Holding& holding : family.holdings) {
      if (holding.pin.fingerprint == pin.finding) return limit_of(holding.pin);
    }
  }
  return limit_of(pin);
}

}  // namespace

PinFacts facts_of(std::span<const Sighting> sightings, const std::string& loader_type,
                  const Evidence& evidence) {
  const Lives& lives = evidence.lives;
  const Sighting& now = sightings.back();
  // A JVM that died young has no generations to spare for a warm-up.
  const int warmup_end =
      evidence.ran_out_of_memory() ? lives.first_iteration() : lives.warmup_end();
  PinFacts facts{.dumps = count_each_dump(sightings, loader_type, lives.first_iteration()),
                 .generations = describe_generations(sightings, warmup_end),
                 .first_iteration = evidence.origin,
                 .warmup_end = warmup_end,
                 .seconds_per_iteration = evidence.seconds_per_iteration(),
                 .freed_after = delay_of_release(sightings, loader_type, lives),
                 .oldest_went_after = delay_of_oldest(now, loader_type, lives),
                 .shortage = evidence.shortage,
                 .ran_out_of_memory = evidence.ran_out_of_memory()};
  for (const Sighting& sighting : std::views::reverse(sightings)) {
    if (sighting.holdings.empty()) continue;
    const auto [family, holding] = std::ranges::max(
        sighting.holdings, {}, [](const auto& each) { return each.second->loaders.size(); });
    facts.limit = deciding_limit(holding->pin, *sighting.dump);
    facts.room = room_for_loaders(*family, sighting.dump->iteration, evidence);
    break;
  }
  return facts;
}

std::span<const HeldLoader> made_after(int iteration, std::span<const HeldLoader> loaders) {
  return {std::ranges::upper_bound(loaders, iteration, {}, &HeldLoader::generation), loaders.end()};
}

std::vector<int> generations_of(std::span<const HeldLoader> loaders) {
  std::vector<int> generations;
  for (const HeldLoader& loader : loaders) {
    if (generations.empty() || generations.back() != loader.generation)
      generations.push_back(loader.generation);
  }
  return generations;
}

}  // namespace leakloop::verdict
