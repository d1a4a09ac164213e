#include "analyzers/verdict/soft_growth.h"

#include <algorithm>

#include "analyzers/verdict/facts.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/rule.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

// Of the softly held loaders of one type, as if they were one pin's.
PinFacts facts_of_soft_loaders(const std::string& type, const Evidence& evidence) {
  std::vector<Sighting> sightings;
  for (const DumpFindings& dump : evidence.dumps) {
    std::vector<HeldLoader>& loaders = sightings.emplace_back(Sighting{&dump}).loaders;
    for (const Family& family : dump.families) {
      if (family.type == type) std::ranges::copy(family.softly_held, std::back_inserter(loaders));
    }
    std::ranges::stable_sort(loaders, {}, &HeldLoader::generation);
  }
  return facts_of(sightings, type, evidence);
}

// By default, HotSpot keeps a soft reference that is not used for a second for each free MiB of
// heap. Without its optimizing compiler it keeps it for less, so the forecast errs toward a
// warning.
double seconds_to_expire(const Evidence& evidence) {
  return static_cast<double>(
      std::max<int64_t>(0, evidence.caps.heap - evidence.last_sample().heap_used) >> 20);
}

// The most loaders that the family's soft holders will have, if each has a limit.
std::optional<int64_t> capacity_of(const Family& family) {
  int64_t capacity = 0;
  for (const Pin& pin : family.soft_holders) {
    if (!pin.limit.entries || pin.limit.size > *pin.limit.entries) return std::nullopt;
    const double share = static_cast<double>(pin.loaders) /
                         static_cast<double>(std::max<int64_t>({pin.limit.size, pin.loaders, 1}));
    capacity += static_cast<int64_t>(
        std::min<double>(share * static_cast<double>(*pin.limit.entries), kLargestCount));
  }
  return capacity;
}

remark::SoftlyHeld outlook_for(const Family& family, const Evidence& evidence) {
  using enum remark::SoftlyHeld::Outlook;
  if (evidence.caps.expires_at == 0) return {.outlook = kFreedInTime};
  if (evidence.caps.metaspace == 0) return {.outlook = kNoCap};
  const PinFacts facts = facts_of_soft_loaders(family.type, evidence);
  const std::optional<Forecast> end = forecast(evidence);
  if (!end || !is_growing(facts)) return {.outlook = kLevelledOff};
  const int builds = end->iteration - evidence.origin;
  const double loaders_by_then =
      static_cast<double>(family.soft) * builds / std::max(1, facts.iterations());
  if (const auto capacity = capacity_of(family);
      capacity && static_cast<double>(*capacity) < loaders_by_then)
    return {.outlook = kWithinLimit, .limit = *capacity};
  const double expiry = seconds_to_expire(evidence);
  // A reference that has outlasted its time is being used, and so will not expire.
  const bool expire_first =
      facts.generations.oldest_seconds < expiry && expiry < builds * facts.seconds_per_iteration;
  return {.outlook = expire_first ? kExpireFirst : kQuits,
          .last_build = end->iteration,
          .seconds_to_expire = expiry};
}

}  // namespace

std::vector<Note> soft_growth_notes(const Evidence& evidence) {
  std::vector<Note> notes;
  if (evidence.dumps.empty() || evidence.samples.empty()) return notes;
  for (const Family& family : evidence.dumps.back().families) {
    if (family.soft >= kLeastGenerations && !family.soft_holders.empty())
      notes.push_back(soft_only_note(family, outlook_for(family, evidence)));
  }
  return notes;
}

}  // namespace leakloop::verdict
