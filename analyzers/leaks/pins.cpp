#include "analyzers/leaks/pins.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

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

void add_threads(Pin& pin, const Route& route) {
  std::set<int64_t> threads;
  bool may_end = true;
  for (const Diagnosis* diagnosis : route.diagnoses) {
    const Thread* thread = diagnosis->trail.origin.thread;
    if (thread != nullptr) threads.insert(thread->id);
    // Tomcat and Gradle replace threads that show no sign of it.
    may_end = may_end && thread != nullptr &&
              (route.cause().blame == Blame::kThreadLocalHolder || thread->awaits_time_out());
  }
  pin.threads.assign(threads.begin(), threads.end());
  pin.threads_may_end = may_end;
}

}  // namespace

std::map<LoaderId, RouteSet> find_in_use(std::span<const Diagnosis* const> diagnoses,
                                         const Families& families,
                                         const std::optional<RouteSet>& allowed) {
  const auto is_stale = [&](LoaderId loader) { return families.is_stale(loader); };
  std::set<LoaderId> stale;
  for (const Diagnosis* diagnosis : diagnoses) {
    if (is_stale(diagnosis->loader)) stale.insert(diagnosis->loader);
  }
  std::map<LoaderId, RouteSet> plainly_held;
  std::map<LoaderId, RouteSet> otherwise_held;
  for (const auto& [name, route] : by_route(diagnoses)) {
    const bool is_exclusive = route.loaders.size() <= std::max<size_t>(1, stale.size()) &&
                              std::ranges::none_of(route.loaders, is_stale);
    if (!is_exclusive || route.cause().id == "predecessor-chain") continue;
    if (allowed && !allowed->contains(name)) continue;
    for (const LoaderId loader : route.loaders) {
      (is_plain_reference(route.cause()) ? plainly_held : otherwise_held)[loader].insert(name);
    }
  }
  return plainly_held.empty() ? otherwise_held : plainly_held;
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
    add_threads(pin, route);
    pins.push_back(std::move(pin));
  }
  std::ranges::stable_sort(pins, std::greater(), &Pin::loaders);
  return pins;
}

}  // namespace leakloop::leaks
