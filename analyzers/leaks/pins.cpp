#include "analyzers/leaks/pins.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "analyzers/leaks/names.h"
#include "analyzers/leaks/provenance.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

struct Route {
  std::vector<const Diagnosis*> diagnoses;
  std::set<LoaderId> loaders;

  const Cause& cause() const { return *diagnoses.front()->cause; }
};

std::map<std::string, Route> by_route(std::span<const Diagnosis* const> diagnoses) {
  std::map<std::string, Route> routes;
  for (const Diagnosis* diagnosis : diagnoses) {
    routes[diagnosis->route].diagnoses.push_back(diagnosis);
    routes[diagnosis->route].loaders.insert(diagnosis->loader);
  }
  return routes;
}

// The trail that shows the cause most plainly sorts first.
auto plainness(const Diagnosis* diagnosis) {
  const Trail& trail = diagnosis->trail;
  const auto other_marks = std::ranges::count_if(trail.hops, [&](const Hop& hop) {
    return hop.link->cause != nullptr && hop.link->cause != diagnosis->cause;
  });
  int64_t length = 0;
  for (const Hop& hop : trail.hops) length += hop.repeats;
  return std::tuple(trail.origin.kind > Origin::Kind::kThread, other_marks, length);
}

// These fields cannot be the suspect, which is part of the fingerprints that users have stored.
void add_class_values(Pin& pin, const Route& route) {
  std::set<std::string_view> fields;
  for (const Diagnosis* diagnosis : route.diagnoses) {
    if (diagnosis->class_value != nullptr) fields.insert(diagnosis->class_value->name);
  }
  if (fields.empty()) return;
  pin.advice += fmt::format(" The ClassValue is in {}.", fmt::join(fields, " and in "));
}

}  // namespace

std::set<LoaderId> guess_in_use(std::span<const Diagnosis* const> diagnoses,
                                const Families& families) {
  constexpr size_t kMostSideBySide = 2;  // As in a parallel deployment.
  const auto is_stale = [&](LoaderId loader) { return families.is_stale(loader); };
  std::set<LoaderId> held;
  for (const Diagnosis* diagnosis : diagnoses) held.insert(diagnosis->loader);
  const size_t stale = std::ranges::count_if(held, is_stale);
  const size_t most = std::clamp<size_t>(stale, 1, kMostSideBySide);

  // A plain field is how a host refers to what it uses. Anything else counts only without one.
  std::set<LoaderId> by_plain_field;
  std::set<LoaderId> by_other_means;
  for (const auto& [name, route] : by_route(diagnoses)) {
    if (route.loaders.size() > most || std::ranges::any_of(route.loaders, is_stale) ||
        route.cause().id == "predecessor-chain") {
      continue;
    }
    (is_plain_reference(route.cause()) ? by_plain_field : by_other_means)
        .insert(route.loaders.begin(), route.loaders.end());
  }
  return by_plain_field.empty() ? by_other_means : by_plain_field;
}

HeldLoader held_loader(LoaderId loader, const Families& families) {
  return {.index = static_cast<int>(index_of(loader)), .closed = families.is_stale(loader)};
}

std::vector<Holding> make_holdings(std::span<const Diagnosis* const> diagnoses,
                                   const Families& families, const Graph& graph, const Roots& roots,
                                   TrailFinder& trails) {
  std::vector<Holding> holdings;
  for (const auto& [name, route] : by_route(diagnoses)) {
    const Diagnosis& shown = *std::ranges::min(route.diagnoses, {}, plainness);
    Trail trail = shown.trail;
    trails.extend_to_loader(trail);
    Pin pin{
        .cause = std::string(shown.cause->id),
        .suspect = shown.suspect,
        .loaders = static_cast<int>(route.loaders.size()),
        .fingerprint = fingerprint(shown.cause->id, shown.suspect, families.of(shown.loader)->type),
        .advice = fmt::format(fmt::runtime(shown.cause->advice), shown.suspect),
        .root = roots.describe(trail.origin),
        .path = steps_of(graph, trail)};
    if (shown.suspect_class != kNoClass) {
      pin.jar = source_of(graph, shown.suspect_class);
    } else if (shown.suspect.starts_with("java") || shown.suspect.starts_with("sun.")) {
      pin.jar = "JDK";
    }
    add_class_values(pin, route);
    Holding& holding = holdings.emplace_back(Holding{std::move(pin), name});
    for (const LoaderId loader : route.loaders)
      holding.loaders.push_back(held_loader(loader, families));
  }
  std::ranges::stable_sort(holdings, std::greater(),
                           [](const Holding& holding) { return holding.pin.loaders; });
  return holdings;
}

}  // namespace leakloop::leaks
