#include "analyzers/pins/pin_maker.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/model/fingerprints.h"
#include "analyzers/pins/remedies.h"
#include "analyzers/pins/v1_fingerprints.h"

namespace leakloop::pins {
namespace {

using namespace heap;

// The sites of more findings than this would never be read.
constexpr size_t kMostSearches = 50;

// Access contexts are gone in JDK 25, so such a pin must not name a finding.
bool is_on_every_jdk(const Diagnosis& diagnosis) {
  return diagnosis.cause() != Cause::kInheritedAccessControlContext;
}

// Any other cause only says in which of its fields a leaked thread happens to have the leftover.
bool is_incidental(const Attribution& attribution) {
  const Cause cause = attribution.diagnosis->cause();
  return attribution.route == kLeakedThread && cause != Cause::kRunningThread &&
         cause != Cause::kTimerTask && cause != Cause::kScheduledTask &&
         cause != Cause::kContextClassLoader;
}

// The trail that shows the cause most plainly sorts first.
auto plainness(const Graph& graph, const Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const Trail& trail = diagnosis.trail;
  const auto other_marks = std::ranges::count_if(trail.hops, [&](const Hop& hop) {
    return hop.link->mechanism != nullptr && hop.link->mechanism != diagnosis.mechanism;
  });
  int64_t length = 0;
  for (const Hop& hop : trail.hops) length += hop.repeats;
  const bool has_culprit = attribution.culprit != kNoClass;
  const bool is_by_cause = !attribution.is_carried && !is_incidental(attribution);
  return std::tuple(is_incidental(attribution), is_by_cause && !is_on_every_jdk(diagnosis),
                    is_by_cause ? diagnosis.mechanism - mechanisms().data() : 0,
                    trail.origin.kind > Origin::Kind::kThread, other_marks, !has_culprit,
                    diagnosis.key_holder == nullptr, length,
                    graph.shape_of(end_of(trail)).kind == Kind::kLoader,
                    has_culprit ? std::string_view(graph.classes()[attribution.culprit].name) : "");
}

// Whatever else may hold them, a leaked thread's pins count as those of a running thread: which of
// them a dump shows depends on the JDK, and on what the thread was doing.
std::string fingerprint_for(const Attribution& attribution, const std::string& head_type) {
  const std::string type = portable_class_name(head_type);
  if (attribution.is_carried)
    return fingerprint_v2(Cause::kOtherLoader, "", attribution.finding, type);
  if (attribution.route == kLeakedThread)
    return fingerprint_v2(Cause::kRunningThread, "", attribution.identity, type);
  const Diagnosis& diagnosis = *attribution.diagnosis;
  return fingerprint_v2(diagnosis.cause(), diagnosis.portable_suspect(), attribution.identity,
                        type);
}

}  // namespace

std::vector<PathStep> PinMaker::path_of(const Diagnosis& diagnosis) {
  Trail trail = diagnosis.trail;
  while (const NodeId next = leftovers_.toward_head(end_of(trail))) {
    const Edge edge{end_of(trail), next};
    trail.hops.push_back({edge, &trails_.link_of(edge)});
  }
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
  std::set<LeftoverId> held;
  ClassId culprit = shown.culprit;
  for (const Attribution* each : draft.attributions) {
    held.insert(each->diagnosis->leftover);
    if (culprit == kNoClass) culprit = each->culprit;
  }
  draft.made.family = leftovers_.family_of(diagnosis.leftover);
  draft.made.held = {held.begin(), held.end()};
  draft.made.route = shown.route;

  const std::string& type = graph_.type_of(leftovers_.head_of(diagnosis.leftover)).name;
  const Link* key_holder = holder_of(shown);
  draft.made.pin = {
      .cause = is_incidental(shown) ? Cause::kRunningThread : diagnosis.cause(),
      .suspect = diagnosis.suspect,
      .jar = diagnosis.suspect_class == kNoClass ? std::string(kJdkSource)
                                                 : source_of(graph_, diagnosis.suspect_class),
      .loaders = static_cast<int>(held.size()),
      .fingerprint = fingerprint_for(shown, type),
      .root = roots_.describe(diagnosis.trail.origin),
      .path = path_of(diagnosis),
      .culprit =
          culprit == kNoClass ? "" : without_generated_numbers(graph_.classes()[culprit].name),
      .carried = shown.is_carried || shown.is_behind_thread,
      .loader_type = without_generated_numbers(type),
      .v1_suspects = v1_suspects_of(draft.attributions),
      .explanation = Explanation{
          .remedy = remedy_for(shown),
          .thread = shown.thread == nullptr ? std::nullopt : std::optional(shown.thread->name),
          .key_holder = key_holder == nullptr ? "" : key_holder->name,
          .holds_culprit = culprit != kNoClass,
          .namesakes = shown.thread == nullptr ? shown.namesakes : 1}};
}

void PinMaker::add_each_path(Draft& draft) {
  std::ranges::stable_sort(draft.attributions, {},
                           [&](const Attribution* each) { return plainness(graph_, *each); });
  for (const Attribution* each : draft.attributions) {
    const Diagnosis& diagnosis = *each->diagnosis;
    const auto [entry, is_plainest] = draft.made.paths.try_emplace(diagnosis.leftover);
    if (is_plainest) entry->second = {roots_.describe(diagnosis.trail.origin), path_of(diagnosis)};
  }
}

PinMaker::Made PinMaker::make(std::span<const Attribution> attributions, bool with_each_path) {
  std::map<std::tuple<FamilyId, std::string_view, std::string_view>, Draft> drafts;
  for (const Attribution& each : attributions)
    drafts[{leftovers_.family_of(each.diagnosis->leftover), each.route, each.finding}]
        .attributions.push_back(&each);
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
                      shown.diagnosis->mechanism, std::string_view(draft->made.pin.fingerprint),
                      -draft->made.pin.loaders);
  };
  std::vector<std::vector<Draft*>> findings;
  for (auto& [name, members] : by_finding) {
    std::ranges::stable_sort(members, {}, precedence);
    findings.push_back(std::move(members));
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const auto& members) { return members.front()->made.pin.loaders; });
  std::vector<SiteQuestion> questions;
  for (const std::vector<Draft*>& members : findings) {
    const Pin& first = members.front()->made.pin;
    for (Draft* member : members) member->made.pin.finding = first.fingerprint;
    if (questions.size() == kMostSearches) continue;
    SiteQuestion& question = questions.emplace_back(site_question(graph_, *members.front()->shown));
    question.finding = first.fingerprint;
    question.clues.has_new_threads = first.loaders > 2;
    for (const Attribution* each : members.front()->attributions)
      question.new_parts.push_back(new_parts_of(graph_, *each));
    // Beside a finding of many leftovers, one of a single leftover is worth only a short look.
    question.looks_far = first.loaders > 1 || findings.front().front()->made.pin.loaders <= 2;
  }

  std::vector<MadePin> pins;
  pins.reserve(drafts.size());
  for (auto& [key, draft] : drafts) pins.push_back(std::move(draft.made));
  std::ranges::stable_sort(pins, std::greater(),
                           [](const MadePin& each) { return each.held.size(); });
  return {std::move(pins), std::move(questions)};
}

}  // namespace leakloop::pins
