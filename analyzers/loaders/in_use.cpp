#include "analyzers/loaders/in_use.h"

#include <algorithm>
#include <map>

#include "analyzers/loaders/worlds.h"

namespace leakloop::loaders {
namespace {

using namespace heap;
using namespace pins;

struct Route {
  std::vector<const Diagnosis*> diagnoses;
  std::set<LoaderId> loaders;

  Cause cause() const { return diagnoses.front()->cause(); }
};

std::map<std::string, Route> by_route(std::span<const Diagnosis* const> diagnoses) {
  std::map<std::string, Route> routes;
  for (const Diagnosis* diagnosis : diagnoses) {
    routes[diagnosis->route].diagnoses.push_back(diagnosis);
    routes[diagnosis->route].loaders.insert(loader_of(*diagnosis));
  }
  return routes;
}

}  // namespace

std::set<LoaderId> guess_in_use(std::span<const Diagnosis* const> diagnoses,
                                const Families& families) {
  constexpr size_t kMostSideBySide = 2;  // As in a parallel deployment.
  const auto is_stale = [&](LoaderId loader) { return families.is_stale(loader); };
  std::set<LoaderId> held;
  for (const Diagnosis* diagnosis : diagnoses) held.insert(loader_of(*diagnosis));
  const size_t stale = std::ranges::count_if(held, is_stale);
  const size_t most = std::clamp<size_t>(stale, 1, kMostSideBySide);

  // A plain field is how a host refers to what it uses. Anything else counts only without one.
  std::set<LoaderId> by_plain_field;
  std::set<LoaderId> by_other_means;
  for (const auto& [name, route] : by_route(diagnoses)) {
    if (route.loaders.size() > most || std::ranges::any_of(route.loaders, is_stale) ||
        route.cause() == Cause::kPredecessorChain) {
      continue;
    }
    (is_plain_reference(route.cause()) ? by_plain_field : by_other_means)
        .insert(route.loaders.begin(), route.loaders.end());
  }
  return by_plain_field.empty() ? by_other_means : by_plain_field;
}

}  // namespace leakloop::loaders
