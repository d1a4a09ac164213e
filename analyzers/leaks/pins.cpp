#include "analyzers/leaks/pins.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analyzers/leaks/names.h"
#include "analyzers/leaks/provenance.h"
#include "analyzers/leaks/remedies.h"
#include "analyzers/model/fingerprints.h"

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

// The sites of more findings than this would never be read.
constexpr size_t kMostSearches = 50;

// Access contexts are gone in JDK 25, so such a pin must not name a finding.
bool is_on_every_jdk(const Diagnosis& diagnosis) {
  return diagnosis.cause->id != "inherited-access-control-context";
}

// Any other cause only says in which of its fields a leaked thread happens to have the loader.
bool is_incidental(const Attribution& attribution) {
  const std::string_view cause = attribution.diagnosis->cause->id;
  return attribution.route == kLeakedThread && cause != "running-thread" && cause != "timer-task" &&
         cause != "scheduled-task" && cause != "context-class-loader";
}

// The trail that shows the cause most plainly sorts first.
auto plainness(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const Trail& trail = diagnosis.trail;
  const auto other_marks = std::ranges::count_if(trail.hops, [&](const Hop& hop) {
    return hop.link->cause != nullptr && hop.link->cause != diagnosis.cause;
  });
  int64_t length = 0;
  for (const Hop& hop : trail.hops) length += hop.repeats;
  const bool has_culprit = attribution.culprit != kNoClass;
  const bool is_by_cause = !attribution.is_carried && !is_incidental(attribution);
  return std::tuple(is_incidental(attribution), is_by_cause && !is_on_every_jdk(diagnosis),
                    is_by_cause ? diagnosis.cause - causes().data() : 0,
                    trail.origin.kind > Origin::Kind::kThread, other_marks, !has_culprit,
                    diagnosis.key_holder == nullptr, length,
                    graph.shape_of(end_of(trail)).kind == Kind::kLoader,
                    has_culprit ? std::string_view(graph.classes()[attribution.culprit].name) : "");
}

// Release 0.1.0 blamed a field of the trail, the method of its root, the holder of its ThreadLocal,
// or a fixed name for its cause.
std::vector<std::string> v1_suspects_of(std::span<const Attribution* const> attributions) {
  constexpr size_t kMostSuspects = 100;
  std::set<std::string> names;
  for (const Attribution* attribution : attributions) {
    const Diagnosis& diagnosis = *attribution->diagnosis;
    if (names.size() > kMostSuspects) break;
    names.insert({diagnosis.suspect, std::string(diagnosis.cause->jdk_field)});
    if (diagnosis.cause->id == "security-provider")
      names.emplace("sun.security.jca.Providers.providerList");
    if (const StackFrame* frame = diagnosis.trail.origin.frame)
      names.insert(without_generated_numbers(frame->method));
    for (const Hop& hop : std::span(diagnosis.trail.hops).subspan(diagnosis.first_telling_hop)) {
      if (hop.link->rank != Link::Rank::kInternal) names.insert(hop.link->name);
      if (hop.link->cause != nullptr) names.emplace(hop.link->cause->jdk_field);
    }
  }
  names.erase("");
  return {names.begin(), names.end()};
}

// Whatever else may hold them, a leaked thread's pins count as those of a running thread: which of
// them a dump shows depends on the JDK, and on what the thread was doing.
std::string fingerprint_of(const Attribution& attribution, const std::string& loader_type) {
  const std::string type = portable_class_name(loader_type);
  if (attribution.is_carried) return fingerprint_v2("other-loader", "", attribution.finding, type);
  if (attribution.route == kLeakedThread)
    return fingerprint_v2("running-thread", "", attribution.identity, type);
  const Diagnosis& diagnosis = *attribution.diagnosis;
  return fingerprint_v2(diagnosis.cause->id, diagnosis.portable_suspect(), attribution.identity,
                        type);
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

std::vector<PathStep> PinMaker::path_of(const Diagnosis& diagnosis) {
  Trail trail = diagnosis.trail;
  trails_.extend_to_loader(trail);
  std::vector<PathStep> path = steps_of(graph_, trail);
  if (path.empty() || std::ranges::count(path, diagnosis.suspect, &PathStep::via) > 0) return path;
  auto step = path.begin();
  if (diagnosis.suspect_hop < diagnosis.trail.hops.size()) {
    const auto named =
        std::ranges::find(path, trail.hops[diagnosis.suspect_hop].link->name, &PathStep::via);
    if (named != path.end()) step = named;
  }
  step->alias = diagnosis.suspect;
  return path;
}

void PinMaker::fill(Draft& draft) {
  draft.shown = std::ranges::min(draft.attributions, {},
                                 [&](const Attribution* each) { return plainness(graph_, *each); });
  const Attribution& shown = *draft.shown;
  const Diagnosis& diagnosis = *shown.diagnosis;
  std::set<LoaderId> loaders;
  ClassId culprit = shown.culprit;
  for (const Attribution* each : draft.attributions) {
    loaders.insert(each->diagnosis->loader);
    if (culprit == kNoClass) culprit = each->culprit;
  }
  for (const LoaderId loader : loaders)
    draft.holding.loaders.push_back(held_loader(loader, families_));
  draft.holding.route = shown.route;

  const std::string& type = families_.of(diagnosis.loader)->type;
  Pin& pin = draft.holding.pin = {
      .cause = std::string(is_incidental(shown) ? "running-thread" : diagnosis.cause->id),
      .suspect = diagnosis.suspect,
      .jar = diagnosis.suspect_class == kNoClass ? std::string(kJdkSource)
                                                 : source_of(graph_, diagnosis.suspect_class),
      .loaders = static_cast<int>(loaders.size()),
      .fingerprint = fingerprint_of(shown, type),
      .root = roots_.describe(diagnosis.trail.origin),
      .path = path_of(diagnosis),
      .culprit =
          culprit == kNoClass ? "" : without_generated_numbers(graph_.classes()[culprit].name),
      .carried = shown.is_carried || shown.is_behind_thread,
      .loader_type = without_generated_numbers(type),
      .v1_suspects = v1_suspects_of(draft.attributions)};
  add_words(shown, pin);
}

void PinMaker::add_each_path(Draft& draft) {
  std::ranges::stable_sort(draft.attributions, {},
                           [&](const Attribution* each) { return plainness(graph_, *each); });
  for (const Attribution* each : draft.attributions) {
    const Diagnosis& diagnosis = *each->diagnosis;
    const auto [entry, is_plainest] =
        draft.holding.paths.try_emplace(static_cast<int>(index_of(diagnosis.loader)));
    if (is_plainest) entry->second = {roots_.describe(diagnosis.trail.origin), path_of(diagnosis)};
  }
}

PinMaker::Made PinMaker::make(std::span<const Attribution> attributions, bool with_each_path) {
  std::map<std::tuple<const LoaderFamily*, std::string_view, std::string_view>, Draft> drafts;
  for (const Attribution& each : attributions)
    drafts[{families_.of(each.diagnosis->loader), each.route, each.finding}].attributions.push_back(
        &each);
  std::map<std::string_view, std::vector<Draft*>> by_finding;
  for (auto& [key, draft] : drafts) {
    fill(draft);
    if (with_each_path) add_each_path(draft);
    by_finding[draft.shown->finding].push_back(&draft);
  }

  // The pin that names a finding must be the same in every run, so its size has no say.
  const auto precedence = [](const Draft* draft) {
    const Attribution& shown = *draft->shown;
    return std::tuple(shown.is_carried, !shown.is_threads_own(), !is_on_every_jdk(*shown.diagnosis),
                      shown.diagnosis->cause, std::string_view(draft->holding.pin.fingerprint),
                      -draft->holding.pin.loaders);
  };
  std::vector<std::vector<Draft*>> findings;
  for (auto& [name, members] : by_finding) {
    std::ranges::stable_sort(members, {}, precedence);
    findings.push_back(std::move(members));
  }
  std::ranges::stable_sort(findings, std::greater(), [](const auto& members) {
    return members.front()->holding.pin.loaders;
  });
  std::vector<SiteQuestion> questions;
  for (const std::vector<Draft*>& members : findings) {
    const Pin& first = members.front()->holding.pin;
    for (Draft* member : members) member->holding.pin.finding = first.fingerprint;
    if (questions.size() == kMostSearches) continue;
    SiteQuestion& question = questions.emplace_back(site_question(graph_, *members.front()->shown));
    question.finding = first.fingerprint;
    // Beside a finding of many loaders, one of a single loader is worth only a short look.
    question.looks_far = first.loaders > 1 || findings.front().front()->holding.pin.loaders <= 2;
  }

  HoldingsByFamily holdings;
  for (auto& [key, draft] : drafts) holdings[std::get<0>(key)].push_back(std::move(draft.holding));
  for (auto& [family, list] : holdings)
    std::ranges::stable_sort(list, std::greater(),
                             [](const Holding& holding) { return holding.pin.loaders; });
  return {std::move(holdings), std::move(questions)};
}

}  // namespace leakloop::leaks
