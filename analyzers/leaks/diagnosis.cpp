#include "analyzers/leaks/diagnosis.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/leaks/names.h"

namespace leakloop::leaks {
namespace {

using namespace heap;

const Link* last_own_field(std::span<const Hop> hops) {
  const Link* best = nullptr;
  for (const Hop& hop : hops) {
    // Of a soft path, the cache is of interest, not what it holds.
    if (best != nullptr && hop.link->name == "java.lang.ref.Reference.referent") break;
    if (hop.link->rank >= (best == nullptr ? Link::Rank::kGenerated : best->rank)) best = hop.link;
  }
  return best;
}

bool is_own(const Hop& hop) { return hop.link->rank == Link::Rank::kOwn; }

// The fields inside somebody's own list or map only say where in it the trail ends.
bool tells_routes_apart(const Graph& graph, const Hop& hop) {
  if (!is_own(hop)) return false;
  if (graph.class_at(hop.edge.from) != kNoClass) return true;
  const std::string& holder = graph.type_of(hop.edge.from).name;
  constexpr std::array kContainers{"Map", "List", "Set", "Queue", "Deque", "Node"};
  return holder != graph.type_of(hop.edge.to).name &&
         std::ranges::none_of(kContainers,
                              [&](const char* word) { return holder.ends_with(word); });
}

}  // namespace

Diagnostician::Diagnostician(const Graph& graph, const Families& families, TrailFinder& trails,
                             std::function<bool(LoaderId)> is_suspect)
    : graph_(graph),
      families_(families),
      trails_(trails),
      is_suspect_(std::move(is_suspect)),
      key_holders_(graph, trails) {}

std::vector<Diagnosis> Diagnostician::diagnose(std::span<const Edge> entries,
                                               std::span<const Origin> root_entries) {
  std::vector<Diagnosis> diagnoses;
  using Story = std::tuple<LoaderId, NodeId, Origin::Kind, const StackFrame*,
                           std::pair<NodeId, NodeId>, std::vector<const Link*>>;
  std::set<Story> told;
  std::vector<NodeId> thread_locals;
  const auto add = [&](Trail trail) {
    const LoaderId loader = graph_.owner(end_of(trail));
    std::vector<const Link*> links;
    links.reserve(trail.hops.size());
    for (const Hop& hop : trail.hops) links.push_back(hop.link);
    const Origin& origin = trail.origin;
    const std::pair keys(thread_local_of(graph_, trail), class_value_of(graph_, trail));
    if (told.emplace(loader, origin.node, origin.kind, origin.frame, keys, links).second) {
      thread_locals.push_back(keys.first);
      diagnoses.push_back({.loader = loader, .trail = std::move(trail)});
    }
  };
  for (const Edge& entry : entries) {
    for (Trail& trail : trails_.trails_over(entry)) add(std::move(trail));
  }
  for (const Origin& origin : root_entries) add({origin, {}});

  key_holders_.find(thread_locals);
  for (Diagnosis& diagnosis : diagnoses) explain(diagnosis);
  name_class_values(diagnoses);
  return diagnoses;
}

// What comes before the last static field, or before the last other loader that is a suspect or
// of this family, only says how that one is held.
size_t Diagnostician::start_of_story(const Diagnosis& diagnosis) const {
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  for (size_t index = hops.size(); index-- > 0;) {
    const NodeId from = hops[index].edge.from;
    const LoaderId owner = graph_.owner(from);
    const bool is_static =
        graph_.class_at(from) != kNoClass && hops[index].link->declarer != kNoClass;
    if (is_static || is_suspect_(owner) || families_.of(owner) == families_.of(diagnosis.loader)) {
      return index;
    }
  }
  return 0;
}

bool Diagnostician::runs_code_of(const Thread& thread, LoaderId loader) const {
  const auto is_its = [&](NodeId node) { return node != kNull && graph_.owner(node) == loader; };
  return is_its(thread.node) || std::ranges::any_of(thread.frames, [&](const StackFrame& frame) {
           return frame.declarer != kNoClass && graph_.shape(frame.declarer).loader == loader;
         });
}

std::vector<std::string> Diagnostician::marks_beside_fields(const Diagnosis& diagnosis,
                                                            size_t start) const {
  const Trail& trail = diagnosis.trail;
  std::vector<std::string> marks{std::string(mark::kAnyPath)};
  const auto add_if = [&](bool holds, std::string_view mark) {
    if (holds) marks.emplace_back(mark);
  };
  for (const Hop& hop : std::span(trail.hops).subspan(start)) {
    if (hop.link->name != "java.util.WeakHashMap$Entry.value") continue;
    const NodeId key = graph_.referent(hop.edge.from);
    add_if(key != kNull && graph_.owner(key) == diagnosis.loader, mark::kValueReachesKey);
  }
  if (start < trail.hops.size()) {
    const NodeId first = trail.hops[start].edge.from;
    add_if(families_.of(graph_.owner(first)) == families_.of(diagnosis.loader),
           mark::kThroughSuccessor);
    add_if(is_suspect_(graph_.owner(first)), mark::kThroughOtherSuspect);
    add_if(graph_.class_at(first) != kNoClass, mark::kFromStatic);
  }
  if (start > 0) return marks;

  const Origin& origin = trail.origin;
  add_if(origin.kind == Origin::Kind::kClassValueMap, mark::kFromClassValueMap);
  add_if(origin.kind == Origin::Kind::kJniGlobal, mark::kFromJniGlobal);
  add_if(origin.kind == Origin::Kind::kStack, mark::kFromStack);
  add_if(origin.thread != nullptr && runs_code_of(*origin.thread, diagnosis.loader),
         mark::kRunsLoaderCode);
  if (origin.frame != nullptr) marks.push_back(origin.frame->method);
  return marks;
}

void Diagnostician::name_class_values(std::vector<Diagnosis>& diagnoses) {
  std::vector<NodeId> keys;
  keys.reserve(diagnoses.size());
  for (const Diagnosis& diagnosis : diagnoses) {
    const bool is_to_blame = diagnosis.cause->id == "class-value";
    keys.push_back(is_to_blame ? class_value_of(graph_, diagnosis.trail) : kNull);
  }
  key_holders_.find(keys);
  for (size_t index = 0; index < keys.size(); ++index) {
    const Link* field = key_holders_.of(keys[index]);
    if (field != nullptr && field->rank == Link::Rank::kOwn) diagnoses[index].class_value = field;
  }
}

void Diagnostician::name_suspect(Diagnosis& diagnosis, size_t start, Match match) const {
  const std::span<const Hop> hops = diagnosis.trail.hops;
  const Cause& cause = *match.cause;
  const Link* field = nullptr;
  if (cause.blame == Blame::kThreadLocalHolder) {
    field = key_holders_.of(thread_local_of(graph_, diagnosis.trail));
  } else if (cause.blame != Blame::kMarkedField) {
    field = last_own_field(hops.subspan(cause.blame == Blame::kLastOwnField ? start : match.hop));
  }
  if (field == nullptr && cause.jdk_field.empty()) {
    const StackFrame* frame = diagnosis.trail.origin.frame;
    if (match.hop < hops.size()) {
      field = hops[match.hop].link;
    } else if (frame != nullptr && start == 0) {
      diagnosis.suspect = without_generated_numbers(frame->method);
      diagnosis.suspect_class = frame->declarer;
      return;
    } else if (start < hops.size()) {
      field = hops[start].link;
    }
  }
  if (field == nullptr) {
    diagnosis.suspect = cause.jdk_field.empty() ? "a GC root" : cause.jdk_field;
  } else {
    diagnosis.suspect = field->name;
    diagnosis.suspect_class = field->declarer;
  }
}

void Diagnostician::explain(Diagnosis& diagnosis) const {
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  const size_t start = start_of_story(diagnosis);
  Match best{&causes().back(), hops.size()};
  const auto consider = [&](const Cause* cause, size_t hop) {
    if (cause != nullptr && cause <= best.cause) best = {cause, hop};
  };
  for (const std::string& mark : marks_beside_fields(diagnosis, start)) {
    consider(cause_marked_by(mark), hops.size());
  }
  // A host's own shutdown hook reaches all of the host. What lies far behind a mark is not its
  // doing.
  constexpr int kMostFieldsBehind = 2;
  int fields_behind = 0;
  for (size_t hop = start; hop < hops.size(); ++hop) fields_behind += is_own(hops[hop]) ? 1 : 0;
  for (size_t hop = start; hop < hops.size(); ++hop) {
    const Cause* cause = hops[hop].link->cause;
    fields_behind -= is_own(hops[hop]) ? 1 : 0;
    const bool reaches_far = cause != nullptr && (cause->blame == Blame::kMarkedField ||
                                                  cause->blame == Blame::kThreadLocalHolder);
    if (fields_behind <= kMostFieldsBehind || reaches_far) consider(cause, hop);
  }
  diagnosis.cause = best.cause;
  name_suspect(diagnosis, start, best);

  // Two lists of the same kind of entry share their suspect, but are two pins.
  std::set<std::string_view> fields;
  for (size_t hop = start; hop < hops.size() && best.cause->blame == Blame::kLastOwnField; ++hop) {
    if (tells_routes_apart(graph_, hops[hop])) fields.insert(hops[hop].link->name);
  }
  fields.erase(diagnosis.suspect);
  diagnosis.route = std::string(best.cause->id) + " " + diagnosis.suspect;
  for (const std::string_view field : fields) diagnosis.route.append(" ").append(field);
}

}  // namespace leakloop::leaks
