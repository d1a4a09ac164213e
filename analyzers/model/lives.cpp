#include "analyzers/model/lives.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <unordered_set>

namespace leakloop {
namespace {

constexpr size_t kRecentlyGoneKept = 32;

// Where no log tells that an address was used again, another type or far fewer classes do. A
// loader can lose a class or two, when two threads raced to define it.
bool is_another_loader(const Life& life, const ListedLoader& listed) {
  return life.type != listed.type || 2 * listed.classes < life.classes;
}

// Generations of one plugin load nearly the same number of classes.
bool look_alike(const Life& a, const Life& b) {
  return 4 * std::abs(a.classes - b.classes) <= std::max(a.classes, b.classes);
}

}  // namespace

Turnover Lives::follow(const Census& census, Turnover moment) {
  moment.is_first = !has_begun();
  const int64_t first_new_id = next_id_;
  const auto begin_life = [&](const ListedLoader& listed) {
    Life& life = alive_[listed.address];
    if (life.id != 0) moment.gone.push_back(life);
    life = {next_id_++,       listed.address, listed.type,
            moment.iteration, moment.seconds, listed.classes};
  };
  for (const ListedLoader& listed : census.logged) begin_life(listed);
  for (const std::vector<ListedLoader>* table : {&census.uncollected, &census.alive}) {
    for (const ListedLoader& listed : *table) {
      const auto known = alive_.find(listed.address);
      if (known == alive_.end() || is_another_loader(known->second, listed)) {
        begin_life(listed);
      } else {
        known->second.classes = listed.classes;
      }
    }
  }

  std::unordered_set<std::string_view> addresses;
  for (const ListedLoader& listed : census.alive) addresses.insert(listed.address);
  for (auto entry = alive_.begin(); entry != alive_.end();) {
    if (addresses.contains(entry->first)) {
      if (entry->second.id >= first_new_id) moment.born.push_back(entry->second);
      ++entry;
    } else {
      moment.gone.push_back(entry->second);
      entry = alive_.erase(entry);
    }
  }
  std::ranges::copy_if(moment.gone, std::back_inserter(moment.born),
                       [&](const Life& life) { return life.id >= first_new_id; });
  std::ranges::sort(moment.born, {}, &Life::id);
  std::ranges::sort(moment.gone, {}, &Life::id);
  remember(moment);
  return moment;
}

void Lives::replay(const Turnover& turnover) {
  for (const Life& life : turnover.born) {
    alive_[life.address] = life;
    next_id_ = std::max(next_id_, life.id + 1);
  }
  for (const Life& life : turnover.gone) {
    const auto known = alive_.find(life.address);
    if (known != alive_.end() && known->second.id == life.id) alive_.erase(known);
  }
  remember(turnover);
}

void Lives::remember(const Turnover& turnover) {
  if (!first_iteration_) {
    first_iteration_ = turnover.iteration;
    warmup_end_ = std::max(warmup_end_, turnover.iteration);
  }
  for (const Life& life : turnover.born) {
    TypeHistory& type = types_[life.type];
    const bool is_judged = life.generation > warmup_end_;
    if (life.generation > std::max(type.newest_generation, first_iteration())) {
      ++type.generations;
      type.judged_generations += is_judged ? 1 : 0;
    }
    type.newest_generation = std::max(type.newest_generation, life.generation);
    // A damaged journal's counts may add up to anything.
    constexpr int64_t kMostClasses = 1'000'000;
    if (is_judged) type.judged_classes += std::clamp<int64_t>(life.classes, 0, kMostClasses);
  }
  for (const Life& life : turnover.gone) {
    TypeHistory& type = types_[life.type];
    if (life.generation > warmup_end_) {
      const int outlived = turnover.iteration - life.generation - 1;
      type.longest_life = std::max(type.longest_life, outlived);
      if (outlived > type.shortest_life) ++type.longer_lives;
      type.shortest_life = std::min(type.shortest_life, outlived);
    }
    if (life.generation == first_iteration()) type.lost_first_generation = true;
    type.recently_gone.push_back(life);
    if (type.recently_gone.size() > kRecentlyGoneKept) type.recently_gone.pop_front();
    if (turnover.in_pause) releases_.try_emplace({life.type, life.generation}, turnover.seconds);
  }
}

bool Lives::outlives_successor(const Life& life) const {
  const TypeHistory& type = types_.at(life.type);
  // Then the first generation was that other one, and this is something that the host keeps.
  if (life.generation == first_iteration() && type.lost_first_generation) return false;
  return std::ranges::any_of(type.recently_gone, [&](const Life& gone) {
    return gone.generation > life.generation && look_alike(life, gone);
  });
}

bool Lives::is_old(const Life& life, bool is_closed, int newest_of_family) const {
  // Nothing tells which of the unlisted loaders has which life.
  if (life.address.starts_with(kUnlistedAddress)) return is_closed;
  const bool is_replaced = life.generation < newest_of_family || outlives_successor(life);
  return is_closed || (life.generation > first_iteration() && is_replaced);
}

std::optional<double> Lives::released_at(const std::string& type, int generation) const {
  const auto found = releases_.find({type, generation});
  return found == releases_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace leakloop
