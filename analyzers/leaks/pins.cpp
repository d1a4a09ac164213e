#include "analyzers/leaks/pins.h"

#include <algorithm>
#include <array>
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

void add_threads(Pin& pin, const Route& route) {
  std::map<int64_t, std::set<LoaderId>> threads;
  bool may_end = true;
  for (const Diagnosis* diagnosis : route.diagnoses) {
    const Thread* thread = diagnosis->trail.origin.thread;
    if (thread != nullptr) threads[thread->id].insert(diagnosis->loader);
    // Tomcat and Gradle replace threads that show no sign of it.
    may_end = may_end && thread != nullptr &&
              (route.cause().blame == Blame::kThreadLocalHolder || thread->awaits_time_out());
  }
  for (const auto& [id, loaders] : threads) pin.threads[id] = static_cast<int>(loaders.size());
  pin.threads_may_end = may_end;
}

}  // namespace

InUse find_in_use(std::span<const Diagnosis* const> diagnoses, const Families& families,
                  const RouteHistory& history) {
  constexpr size_t kMostSideBySide = 2;  // As in a parallel deployment.
  const auto is_stale = [&](LoaderId loader) { return families.is_stale(loader); };
  std::set<LoaderId> held;
  for (const Diagnosis* diagnosis : diagnoses) held.insert(diagnosis->loader);
  const size_t stale = std::ranges::count_if(held, is_stale);

  // From the best evidence to the weakest.
  std::array<InUse, 3> ranks;
  for (const auto& [name, route] : by_route(diagnoses)) {
    if (std::ranges::any_of(route.loaders, is_stale) || route.cause().id == "predecessor-chain")
      continue;
    if (history.allowed && !history.allowed->contains(name)) continue;
    const size_t size = route.loaders.size();
    const auto before = history.sizes.find(name);
    const bool is_steady =
        before != history.sizes.end() && std::cmp_less_equal(size, before->second);
    const bool is_exclusive = size == 1 || (size <= std::min(stale, kMostSideBySide) &&
                                            (is_steady || history.sizes.empty()));
    const bool is_plain = is_plain_reference(route.cause());
    if (!is_exclusive && (!is_plain || !is_steady || 2 * size > held.size())) continue;
    InUse& rank = ranks.at(is_plain ? (is_exclusive ? 0 : 1) : 2);
    rank.loaders.insert(route.loaders.begin(), route.loaders.end());
    rank.routes[name] = static_cast<int>(size);
  }
  const auto* best =
      std::ranges::find_if(ranks, [](const InUse& rank) { return !rank.loaders.empty(); });
  return best == ranks.end() ? InUse() : *best;
}

std::vector<Pin> make_pins(std::span<const Diagnosis* const> diagnoses, const LoaderFamily& family,
                           const Graph& graph, const Roots& roots, TrailFinder& trails) {
  std::vector<Pin> pins;
  for (const auto& [name, route] : by_route(diagnoses)) {
    const Diagnosis& shown = *std::ranges::min(route.diagnoses, {}, plainness);
    Trail trail = shown.trail;
    trails.extend_to_loader(trail);
    Pin pin{.cause = std::string(shown.cause->id),
            .suspect = shown.suspect,
            .loaders = static_cast<int>(route.loaders.size()),
            .fingerprint = fingerprint(shown.cause->id, shown.suspect, family.type),
            .advice = fmt::format(fmt::runtime(shown.cause->advice), shown.suspect),
            .root = roots.describe(trail.origin),
            .path = steps_of(graph, trail),
            .route = name};
    if (shown.suspect_class != kNoClass) {
      pin.jar = source_of(graph, shown.suspect_class);
    } else if (shown.suspect.starts_with("java") || shown.suspect.starts_with("sun.")) {
      pin.jar = "JDK";
    }
    add_class_values(pin, route);
    add_threads(pin, route);
    pins.push_back(std::move(pin));
  }
  std::ranges::stable_sort(pins, std::greater(), &Pin::loaders);
  return pins;
}

}  // namespace leakloop::leaks
