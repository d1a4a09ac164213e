#include "analyzers/verdict/survivors.h"

#include <algorithm>
#include <map>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

namespace {

// One late loader proves nothing: the JVM holds a loader while it compiles its code.
bool is_erratic(const TypeHistory& history) {
  return history.longest_life >= kSoonIterations && history.longer_lives >= kLeastJudged;
}

}  // namespace

Survivors survivors_of(const Evidence& evidence, const Policy& policy) {
  const Lives& lives = evidence.lives;
  Survivors survivors;
  std::map<std::string, std::set<int>> record_ages;  // Only the judged types have an entry.
  for (const auto& [type, history] : lives.types()) {
    if (policy.judges(type)) record_ages[type];
  }
  for (const auto& [address, life] : lives.alive()) {
    const auto ages = record_ages.find(life.type);
    const TypeHistory& history = lives.types().at(life.type);
    if (ages == record_ages.end() || life.generation == history.newest_generation) continue;
    const int age = evidence.last_iteration() - life.generation;
    if (is_erratic(history) && age == kSoonIterations) survivors.are_at_a_peak = true;
    if (age <= std::min(kSoonIterations, history.longest_life)) continue;
    if (life.generation <= lives.warmup_end()) {
      survivors.has_first_generation =
          survivors.has_first_generation || lives.outlives_successor(life);
      continue;
    }
    survivors.generations.insert(life.generation);
    if (age > history.longest_life) ages->second.insert(age);
    if (std::ssize(ages->second) > std::max(1, policy.tolerance)) survivors.piling_type = life.type;
  }
  return survivors;
}

// A type that is ignored is no reason for a dump, so only its lives tell. A family shows only in a
// dump.
std::vector<remark::Ignored> ignored_piles(const Evidence& evidence, const Policy& policy) {
  const Lives& lives = evidence.lives;
  std::map<std::string, int> old_by_type;
  for (const auto& [address, life] : lives.alive()) {
    const bool is_old = life.generation > lives.first_iteration() &&
                        life.generation < lives.types().at(life.type).newest_generation;
    if (is_old && !policy.judges(life.type)) ++old_by_type[life.type];
  }
  std::vector<remark::Ignored> piles;
  piles.reserve(old_by_type.size());
  for (const auto& [type, count] : old_by_type) piles.push_back({type, type, count});
  if (!evidence.dumps.empty()) {
    for (const Family& family : evidence.dumps.back().families) {
      if (policy.judges(family.type) && matches_any(policy.ignore, family.type, family.name))
        piles.push_back({family.name, family.type, family.strong - 1});
    }
  }
  std::erase_if(piles,
                [](const remark::Ignored& pile) { return pile.loaders < kLeastGenerations; });
  return piles;
}

}  // namespace leakloop::verdict
