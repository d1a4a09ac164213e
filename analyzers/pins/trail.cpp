#include "analyzers/pins/trail.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "support/text.h"

namespace leakloop::pins {
namespace {

using namespace heap;

Link::Rank rank_of(const Graph& graph, const Link& link, bool is_static) {
  using enum Link::Rank;
  if (link.declarer == kNoClass) return link.name == "[element]" ? kInternal : kJdk;
  if (is_collection_class(graph.classes()[link.declarer].name)) {
    const bool tells_cause =
        link.mechanism != nullptr || link.name.ends_with("WeakHashMap$Entry.value");
    return tells_cause ? kJdk : kInternal;
  }
  if (is_jdk_class(graph, link.declarer)) return kJdk;
  constexpr std::array kGeneratedParts{"$$Lambda", "$Proxy", ".this$", ".val$", ".<"};
  const auto has_part = [&](const char* part) { return contains(link.name, part); };
  if (std::ranges::any_of(kGeneratedParts, has_part)) return kGenerated;
  return !is_static && is_container_name(graph.classes()[link.declarer].name) ? kContainer : kOwn;
}

}  // namespace

TrailFinder::TrailFinder(const Graph& graph, const Roots& roots, const Search& search,
                         std::function<bool(NodeId)> is_settled, InnerContainers inner_containers)
    : graph_(graph),
      roots_(roots),
      search_(search),
      is_settled_(std::move(is_settled)),
      inner_containers_(inner_containers) {}

void TrailFinder::append(Trail& trail, Hop hop) const {
  const Link& link = *hop.link;
  // A link that was taken before closes a loop, unless something more telling lies in between.
  const auto weight = [](const Link& other) {
    return std::min(other.rank, Link::Rank::kGenerated);
  };
  for (size_t index = trail.hops.size(); index-- > 0;) {
    const Hop& earlier = trail.hops[index];
    if (weight(*earlier.link) > weight(link)) break;
    if (inner_containers_ == InnerContainers::kKept && is_of_inner_container(link, *earlier.link))
      break;
    if (earlier.link != &link) continue;
    hop.repeats += earlier.repeats;
    trail.hops.resize(index);
    break;
  }
  trail.hops.push_back(hop);
}

bool TrailFinder::starts_trail(NodeId node) const {
  return search_.parent(node) == kNull ||
         (graph_.shape_of(node).kind == Kind::kClassObject && is_settled_(node) &&
          graph_.classes()[graph_.class_at(node)].is_kept_by_loader);
}

Trail TrailFinder::trail_to(NodeId node) {
  std::vector<NodeId> below;
  for (; !starts_trail(node) && !remembered_.contains(node); node = search_.parent(node)) {
    below.push_back(node);
  }
  Trail trail;
  if (const auto known = remembered_.find(node); known != remembered_.end()) {
    trail = known->second;
  } else {
    const bool is_root = search_.parent(node) == kNull;
    trail.origin = is_root ? roots_.at(node) : Origin{Origin::Kind::kClass, node};
  }
  // Remembering some trails keeps the work linear when a long list has a pin at every link.
  constexpr size_t kLongWalk = 16;
  constexpr size_t kRememberEvery = 1024;
  const bool remembers = below.size() > kLongWalk;
  while (!below.empty()) {
    const Edge edge{node, below.back()};
    append(trail, {edge, &link_of(edge)});
    node = below.back();
    below.pop_back();
    if (remembers && below.size() % kRememberEvery == 0) remembered_.emplace(node, trail);
  }
  return trail;
}

std::vector<Trail> TrailFinder::trails_over(Edge edge) {
  if (edge.from == kNull || roots_.thread_at(edge.to) != nullptr) return {{roots_.at(edge.to), {}}};
  const Trail start = trail_to(edge.from);
  std::vector<Trail> trails;
  for (const Link* link : links_of(edge)) append(trails.emplace_back(start), {edge, link});
  return trails;
}

std::vector<const Link*> TrailFinder::links_of(Edge edge) {
  std::vector<const Link*> links;
  for (auto slot = strong_slot_of(graph_, edge); slot;
       slot = strong_slot_of(graph_, edge, size_t{*slot} + 1))
    links.push_back(&link_at(edge.from, *slot));
  if (links.empty()) links.push_back(&link_of(edge));
  return links;
}

const Link& TrailFinder::link_of(Edge edge) {
  const uint32_t referent_slot = graph_.shape_of(edge.from).referent_slot;
  return link_at(edge.from, strong_slot_of(graph_, edge).value_or(referent_slot));
}

const Link& TrailFinder::link_at(NodeId node, uint32_t slot) {
  const bool is_class = graph_.shape_of(node).kind == Kind::kClassObject;
  const ClassId holder = is_class ? graph_.class_at(node) : graph_.class_of(node);
  const Link*& known = links_by_slot_[(uint64_t{index_of(holder)} << 33) |
                                      (uint64_t{is_class ? 1U : 0U} << 32) | slot];
  if (known != nullptr) return *known;

  const std::string name = without_generated_numbers(slot_name(graph_, node, slot));
  const auto [entry, added] = links_.try_emplace(name);
  Link& link = entry->second;
  if (added) {
    link = {.name = name,
            .declarer = slot_declarer(graph_, node, slot),
            .mechanism = mechanism_marked_by(name)};
    link.rank = rank_of(graph_, link, is_class);
  }
  known = &link;
  return link;
}

NodeId end_of(const Trail& trail) {
  return trail.hops.empty() ? trail.origin.node : trail.hops.back().edge.to;
}

std::vector<PathStep> steps_of(const Graph& graph, const Trail& trail) {
  const auto name_of = [&](NodeId node) {
    return without_generated_numbers(describe_node(graph, node));
  };
  std::vector<PathStep> steps;
  const auto add_step = [&](std::string_view via, NodeId node, int64_t repeats = 1) {
    steps.push_back(
        {.via = std::string(via), .to = name_of(node), .repeats = repeats, .node = node});
  };
  if (trail.origin.kind == Origin::Kind::kClassValueMap) {
    add_step("java.lang.Class.classValueMap", trail.origin.node);
  } else if (trail.origin.kind == Origin::Kind::kThread) {
    if (trail.hops.empty() || trail.hops.front().link->declarer == kNoClass)
      add_step(kLiveThread, trail.origin.node);
  } else if (trail.origin.kind > Origin::Kind::kThread) {
    const bool is_local = trail.origin.kind == Origin::Kind::kStack;
    add_step(is_local ? "<local variable>" : "<root>", trail.origin.node);
  }
  bool in_collection = false;
  for (const Hop& hop : trail.hops) {
    const bool is_internal = hop.link->rank == Link::Rank::kInternal;
    const bool is_element = hop.link->declarer == kNoClass && is_internal;
    if (!steps.empty() && (is_element || (is_internal && in_collection))) {
      steps.back().to = name_of(hop.edge.to);
      steps.back().node = hop.edge.to;
    } else {
      add_step(hop.link->name, hop.edge.to, is_internal ? 1 : hop.repeats);
      in_collection = is_internal;
    }
  }
  if (!steps.empty()) steps.front().root_node = trail.origin.node;
  return steps;
}

}  // namespace leakloop::pins
