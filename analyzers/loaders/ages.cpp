#include "analyzers/loaders/ages.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>
#include <string_view>
#include <utility>

#include "analyzers/loaders/labels.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

// Loaders without classes have no place in a dump's order, so they are matched among themselves.
struct Cohort {
  std::vector<LoaderId> loaders;
  std::vector<const Life*> lives;
};

// A dump written on OutOfMemoryError lacks the loaders that went since the last census. While
// there are lives to spare, a loader takes the first one that is closest to it in size.
void match_in_order(const Graph& graph, const Cohort& cohort, std::vector<const Life*>& matches) {
  constexpr size_t kMostSkipped = 100;
  std::span<const Life* const> lives = cohort.lives;
  for (size_t done = 0; done < cohort.loaders.size() && !lives.empty(); ++done) {
    const LoaderId loader = cohort.loaders[done];
    const size_t spare = lives.size() - std::min(lives.size(), cohort.loaders.size() - done);
    const auto choices = lives.first(1 + std::min(spare, kMostSkipped));
    const auto closest = std::ranges::min_element(choices, {}, [&](const Life* life) {
      return std::abs(life->classes - std::ssize(graph.loader(loader).classes));
    });
    matches[index_of(loader)] = *closest;
    lives = lives.subspan(static_cast<size_t>(closest - choices.begin()) + 1);
  }
}

}  // namespace

std::vector<uint32_t> seniority_of_loaders(const Graph& graph) {
  std::vector<uint32_t> serials(graph.loaders().size());
  for (const auto& [serial, address] : graph.dump().catalog().classes_by_serial) {
    const ClassId id = graph.classes().at_address(address);
    if (id == kNoClass) continue;
    uint32_t& last = serials[index_of(graph.shape(id).loader)];
    last = std::max(last, serial);
  }
  return serials;
}

std::vector<const Life*> match_lives(const Graph& graph, const Lives& lives) {
  std::map<std::pair<std::string_view, bool>, Cohort> cohorts;
  for (const auto& [address, life] : lives.alive()) {
    cohorts[{life.type, life.classes > 0}].lives.push_back(&life);
  }
  for (uint32_t index = 0; index < graph.loaders().size(); ++index) {
    const Loader& loader = graph.loaders()[index];
    if (loader.node == kNull) continue;
    cohorts[{graph.type_of(loader.node).name, !loader.classes.empty()}].loaders.push_back(
        LoaderId{index});
  }

  const std::vector<uint32_t> serials = seniority_of_loaders(graph);
  std::vector<const Life*> matches(graph.loaders().size());
  for (auto& [key, cohort] : cohorts) {
    std::ranges::sort(cohort.lives, {}, &Life::id);
    std::ranges::stable_sort(cohort.loaders, std::greater(),
                             [&](LoaderId loader) { return serials[index_of(loader)]; });
    // Of those without classes, the ones that are still open are likelier to be the host's own.
    if (!key.second)
      std::ranges::stable_partition(
          cohort.loaders, [&](LoaderId loader) { return !is_marked_stale(graph, loader); });
    match_in_order(graph, cohort, matches);
  }
  return matches;
}

}  // namespace leakloop::loaders
