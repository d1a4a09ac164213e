#include "analyzers/pins/diagnosis.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/pins/threads.h"

namespace leakloop::pins {
namespace {

using namespace heap;

// A cache can lead to thousands of a leftover's classes by the same links. These are enough to tell
// that it is one.
constexpr size_t kMostClassesByOneWay = kMostCulpritsOfAField + 1;

bool is_own(const Hop& hop) { return hop.link->rank == Link::Rank::kOwn; }

bool is_virtual_thread(const Graph& graph, NodeId node) {
  return graph.type_of(node).name == "java.lang.VirtualThread";
}

// The last of the most telling hops in [begin, end); `end` if none has at least that rank.
size_t last_own_hop(std::span<const Hop> hops, size_t begin, size_t end, Link::Rank least) {
  size_t best = end;
  for (size_t index = begin; index < end; ++index) {
    const Link& link = *hops[index].link;
    // Of a soft path, the cache is of interest, not what it holds.
    if (best != end && link.name == "java.lang.ref.Reference.referent") break;
    if (link.rank >= (best == end ? least : hops[best].link->rank)) best = index;
  }
  return best;
}

// The number of hops if none has this name.
size_t last_hop_named(std::span<const Hop> hops, std::string_view name) {
  for (size_t index = hops.size(); index-- > 0;) {
    if (hops[index].link->name == name) return index;
  }
  return hops.size();
}

std::string_view name_of_root(Origin::Kind kind) {
  if (kind == Origin::Kind::kThread) return kLiveThread;
  if (kind == Origin::Kind::kJniGlobal) return "JNI global reference";
  return kind == Origin::Kind::kClassValueMap ? "java.lang.Class.classValueMap" : "a GC root";
}

// Two lists of the same kind share their suspect, but the fields that lead to them differ.
std::string route_of(const Graph& graph, const Diagnosis& diagnosis) {
  std::set<std::string_view> fields;
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  const bool tells_apart =
      diagnosis.mechanism->blame == Blame::kLastOwnField && !diagnosis.is_jdk_suspect;
  for (size_t index = diagnosis.first_telling_hop;
       tells_apart && index < std::min(diagnosis.suspect_hop, hops.size()); ++index) {
    const auto [from, to] = hops[index].edge;
    const bool is_chain =
        graph.class_at(from) == kNoClass && graph.class_of(from) == graph.class_of(to);
    if (is_own(hops[index]) && !is_chain) fields.insert(hops[index].link->name);
  }
  fields.erase(diagnosis.suspect);
  std::string route = std::string(name_of(diagnosis.cause())) + " " + diagnosis.portable_suspect();
  for (const std::string_view field : fields) route.append(" ").append(portable_field_name(field));
  return route;
}

}  // namespace

std::string Diagnosis::portable_suspect() const {
  const bool has_other_name = is_jdk_suspect && !mechanism->jdk_field.empty();
  return has_other_name ? std::string(mechanism->jdk_field) : portable_field_name(suspect);
}

Diagnostician::Diagnostician(const Graph& graph, const Roots& roots, const Leftovers& leftovers,
                             TrailFinder& trails)
    : graph_(graph),
      roots_(roots),
      leftovers_(leftovers),
      trails_(trails),

      key_holders_(graph, trails),
      entry_classes_(graph, leftovers) {}

std::vector<Diagnosis> Diagnostician::diagnose(std::span<const Edge> entries,
                                               std::span<const Origin> root_entries) {
  using Way = std::tuple<LeftoverId, NodeId, Origin::Kind, const StackFrame*,
                         std::pair<NodeId, NodeId>, std::vector<const Link*>>;
  std::map<Way, std::set<ClassId>> classes_by_way;
  std::vector<Diagnosis> diagnoses;
  const auto add = [&](Trail trail) {
    const NodeId end = end_of(trail);
    const LeftoverId leftover = leftovers_.at(end);
    std::vector<const Link*> links;
    links.reserve(trail.hops.size());
    for (const Hop& hop : trail.hops) links.push_back(hop.link);
    const Origin& origin = trail.origin;
    const std::pair keys(thread_local_of(graph_, trail), class_value_of(graph_, trail));
    std::set<ClassId>& seen =
        classes_by_way[{leftover, origin.node, origin.kind, origin.frame, keys, links}];
    const ClassId type =
        graph_.class_at(end) == kNoClass ? graph_.class_of(end) : graph_.class_at(end);
    if (seen.size() < kMostClassesByOneWay && seen.insert(type).second)
      diagnoses.push_back({.leftover = leftover, .trail = std::move(trail)});
  };
  for (const Edge& entry : entries) {
    for (Trail& trail : trails_.trails_over(entry)) add(std::move(trail));
  }
  for (const Origin& origin : root_entries) add({origin, {}});

  for (Diagnosis& diagnosis : diagnoses) {
    diagnosis.first_telling_hop = first_telling_hop(diagnosis);
    diagnosis.thread = thread_of(diagnosis);
    entry_classes_.add(std::span(diagnosis.trail.hops).subspan(diagnosis.first_telling_hop),
                       diagnosis.leftover);
  }
  entry_classes_.decide();
  for (Diagnosis& diagnosis : diagnoses) name_suspect(diagnosis, match_mechanism(diagnosis));
  add_twin_fields(diagnoses);
  name_key_holders(diagnoses);
  for (Diagnosis& diagnosis : diagnoses) diagnosis.route = route_of(graph_, diagnosis);
  return diagnoses;
}

// What comes before the last static field or thread group, or before the last other leftover that
// is old or of this family, only says how that one is held.
size_t Diagnostician::first_telling_hop(const Diagnosis& diagnosis) const {
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  for (size_t index = hops.size(); index-- > 0;) {
    const NodeId from = hops[index].edge.from;
    const LeftoverId owner = leftovers_.at(from);
    const bool is_static =
        graph_.class_at(from) != kNoClass && hops[index].link->declarer != kNoClass;
    if (is_static || hops[index].link->name == kSubgroups || leftovers_.is_old(owner) ||
        leftovers_.family_of(owner) == leftovers_.family_of(diagnosis.leftover)) {
      return index;
    }
  }
  return 0;
}

// JDK 21 does not dump a virtual thread as a root, so a trail only passes through it.
NodeId Diagnostician::thread_of(const Diagnosis& diagnosis) const {
  const Trail& trail = diagnosis.trail;
  for (const Hop& hop : std::span(trail.hops).subspan(diagnosis.first_telling_hop)) {
    if (is_virtual_thread(graph_, hop.edge.from)) return hop.edge.from;
  }
  const bool starts_in_thread = diagnosis.first_telling_hop == 0 && trail.origin.thread != nullptr;
  return starts_in_thread ? trail.origin.thread->node : kNull;
}

bool Diagnostician::runs_code_of(const Thread& thread, LeftoverId leftover) const {
  const auto is_its = [&](NodeId node) { return node != kNull && leftovers_.at(node) == leftover; };
  return is_its(thread.node) || is_its(task_of(graph_, thread.node)) ||
         std::ranges::any_of(thread.frames, [&](const StackFrame& frame) {
           return frame.declarer != kNoClass &&
                  leftovers_.at(graph_.shape(frame.declarer).class_object) == leftover;
         });
}

std::vector<std::string_view> Diagnostician::marks_beside_fields(const Diagnosis& diagnosis) const {
  const Trail& trail = diagnosis.trail;
  const size_t start = diagnosis.first_telling_hop;
  std::vector<std::string_view> marks{mark::kAnyPath};
  const auto add_if = [&](bool holds, std::string_view mark) {
    if (holds) marks.push_back(mark);
  };
  for (const Hop& hop : std::span(trail.hops).subspan(start)) {
    if (hop.link->name != "java.util.WeakHashMap$Entry.value") continue;
    const NodeId key = graph_.referent(hop.edge.from);
    add_if(key != kNull && leftovers_.at(key) == diagnosis.leftover, mark::kValueReachesKey);
  }
  if (start < trail.hops.size()) {
    const NodeId first = trail.hops[start].edge.from;
    add_if(leftovers_.family_of(leftovers_.at(first)) == leftovers_.family_of(diagnosis.leftover),
           mark::kThroughSuccessor);
    add_if(leftovers_.is_old_at(first), mark::kThroughOtherLeftover);
    add_if(graph_.class_at(first) != kNoClass, mark::kFromStatic);
  }
  if (diagnosis.thread != kNull && is_virtual_thread(graph_, diagnosis.thread)) {
    const Thread* known = roots_.thread_at(diagnosis.thread);
    add_if(runs_code_of(known == nullptr ? Thread{diagnosis.thread} : *known, diagnosis.leftover),
           mark::kVirtualThread);
  }
  if (start > 0) return marks;

  const Origin& origin = trail.origin;
  add_if(origin.kind == Origin::Kind::kClassValueMap, mark::kFromClassValueMap);
  add_if(origin.kind == Origin::Kind::kJniGlobal, mark::kFromJniGlobal);
  add_if(origin.kind == Origin::Kind::kStack, mark::kFromStack);
  add_if(origin.thread != nullptr && runs_code_of(*origin.thread, diagnosis.leftover),
         mark::kRunsLeftoversCode);
  if (origin.frame != nullptr) marks.emplace_back(origin.frame->method);
  return marks;
}

Diagnostician::Match Diagnostician::match_mechanism(const Diagnosis& diagnosis) const {
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  const size_t start = diagnosis.first_telling_hop;
  Match best{&mechanisms().back(), hops.size()};
  const auto consider = [&](const Mechanism* mechanism, size_t hop) {
    if (mechanism != nullptr && mechanism <= best.mechanism) best = {mechanism, hop};
  };
  for (const std::string_view mark : marks_beside_fields(diagnosis))
    consider(mechanism_marked_by(mark), hops.size());
  // A host's own shutdown hook reaches all of the host. What lies far behind a mark is not its
  // doing, unless that is all part of one entry.
  constexpr int kMostFieldsBehind = 2;
  int fields_behind = 0;
  std::vector<int> behind(hops.size());
  for (size_t hop = hops.size(); hop-- > start;) {
    behind[hop] = fields_behind;
    const bool counts = hops[hop].link->rank >= Link::Rank::kContainer;
    fields_behind += counts && !entry_classes_.starts_in_entry(hops[hop]) ? 1 : 0;
  }
  for (size_t hop = start; hop < hops.size(); ++hop) {
    const Mechanism* mechanism = hops[hop].link->mechanism;
    const bool reaches_far =
        mechanism != nullptr &&
        (mechanism->blame == Blame::kMarkedField || mechanism->blame == Blame::kThreadLocalHolder);
    if (behind[hop] <= kMostFieldsBehind || reaches_far) consider(mechanism, hop);
  }
  return best;
}

// The suspect is the last field outside the JDK that comes before the trail's first entry. Failing
// that, it is the JDK's field that shows the cause, or else the first field of the entry.
void Diagnostician::name_suspect(Diagnosis& diagnosis, Match match) const {
  const std::span<const Hop> hops = diagnosis.trail.hops;
  const Mechanism& mechanism = *(diagnosis.mechanism = match.mechanism);
  const size_t none = hops.size();
  const size_t begin =
      mechanism.blame == Blame::kLastOwnField ? diagnosis.first_telling_hop : match.hop;
  size_t entry = begin;
  while (entry < none && !entry_classes_.starts_in_entry(hops[entry])) ++entry;
  if (entry < none) diagnosis.entry_class = graph_.class_of(hops[entry].edge.from);

  size_t hop = none;
  if (mechanism.blame == Blame::kLastOwnField || mechanism.blame == Blame::kOwnFieldAfterMark) {
    const size_t own = last_own_hop(
        hops, begin, entry,
        leftovers_.may_blame_captures() ? Link::Rank::kGenerated : Link::Rank::kContainer);
    if (own < entry) hop = own;
  }
  if (hop == none) hop = last_hop_named(hops, mechanism.jdk_field);
  if (hop == none) hop = match.hop;
  const Origin& origin = diagnosis.trail.origin;
  const bool blames_root = origin.kind > Origin::Kind::kThread && diagnosis.first_telling_hop == 0;
  if (hop == none && !blames_root && !hops.empty()) {
    hop = entry < none ? entry : diagnosis.first_telling_hop;
    if (mechanism.cause == Cause::kRunningThread) hop = none - 1;
  }

  diagnosis.suspect_hop = hop;
  if (hop < none) {
    diagnosis.suspect = hops[hop].link->name;
    diagnosis.suspect_class = hops[hop].link->declarer;
    diagnosis.is_jdk_suspect = hops[hop].link->rank <= Link::Rank::kJdk;
  } else if (origin.frame != nullptr) {
    diagnosis.suspect = without_generated_numbers(origin.frame->method);
    diagnosis.suspect_class = origin.frame->declarer;
    diagnosis.is_jdk_suspect = mechanism.cause == Cause::kRunningThread ||
                               is_jdk_class(graph_, origin.frame->class_name());
  } else {
    diagnosis.suspect = name_of_root(origin.kind);
  }
}

// Where two fields of one object refer to the same thing, a trail names only the first. Both must
// be cleared, unless that thing is a collection, which can be emptied through either.
void Diagnostician::add_twin_fields(std::vector<Diagnosis>& diagnoses) {
  std::vector<Diagnosis> twins;
  for (const Diagnosis& diagnosis : diagnoses) {
    const std::vector<Hop>& hops = diagnosis.trail.hops;
    const size_t hop = diagnosis.suspect_hop;
    if (diagnosis.is_jdk_suspect || hop + 1 >= hops.size() || hops[hop + 1].link->is_in_container())
      continue;
    for (const Link* link : trails_.links_of(hops[hop].edge)) {
      if (link == hops[hop].link) continue;
      Diagnosis& twin = twins.emplace_back(diagnosis);
      twin.trail.hops[hop].link = link;
      name_suspect(twin, match_mechanism(twin));
    }
  }
  std::ranges::move(twins, std::back_inserter(diagnoses));
}

// The entry of a ThreadLocal goes by the name of the field that holds the ThreadLocal.
void Diagnostician::name_key_holders(std::vector<Diagnosis>& diagnoses) {
  std::vector<NodeId> keys;
  keys.reserve(diagnoses.size());
  for (const Diagnosis& diagnosis : diagnoses) {
    const bool is_thread_local = diagnosis.mechanism->blame == Blame::kThreadLocalHolder;
    const bool is_class_value = diagnosis.cause() == Cause::kClassValue;
    keys.push_back(is_class_value ? class_value_of(graph_, diagnosis.trail) : kNull);
    if (is_thread_local) keys.back() = thread_local_of(graph_, diagnosis.trail);
  }
  key_holders_.find(keys);
  for (size_t index = 0; index < keys.size(); ++index) {
    Diagnosis& diagnosis = diagnoses[index];
    const Link* field = diagnosis.key_holder = key_holders_.of(keys[index]);
    if (diagnosis.mechanism->blame != Blame::kThreadLocalHolder) continue;
    diagnosis.suspect_hop =
        last_hop_named(diagnosis.trail.hops, diagnosis.mechanism->marks.front());
    if (field == nullptr) continue;
    diagnosis.suspect = field->name;
    diagnosis.suspect_class = field->declarer;
    diagnosis.is_jdk_suspect = false;  // Even a field of the JDK then tells ThreadLocals apart.
  }
}

}  // namespace leakloop::pins
