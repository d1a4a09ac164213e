#include "analyzers/verdict/survivors.h"

#include <algorithm>
#include <map>

#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {

Survivors survivors_of(const Evidence& evidence, const Policy& policy) {
  const Lives& lives = evidence.lives;
  std::map<std::string, std::set<int>> record_ages;  // Only the judged types have an entry.
  for (const auto& [type, history] : lives.types()) {
    if (policy.judges(type)) record_ages[type];
  }
  Survivors survivors;
  for (const auto& [address, life] : lives.alive()) {
    const auto ages = record_ages.find(life.type);
    const TypeHistory& history = lives.types().at(life.type);
    if (ages == record_ages.end() || life.generation == history.newest_generation) continue;
    const int age = evidence.last_iteration() - life.generation;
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

}  // namespace leakloop::verdict
