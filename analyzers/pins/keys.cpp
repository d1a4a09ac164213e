#include "analyzers/pins/keys.h"

#include <ranges>
#include <set>
#include <tuple>

#include "analyzers/heap/edges_between.h"
#include "analyzers/heap/objects.h"

namespace leakloop::pins {

using namespace heap;

NodeId thread_local_of(const Graph& graph, const Trail& trail) {
  for (const Hop& hop : std::views::reverse(trail.hops)) {
    const Mechanism* mechanism = hop.link->mechanism;
    if (mechanism != nullptr && mechanism->blame == Blame::kThreadLocalHolder) {
      return graph.referent(hop.edge.from);
    }
  }
  return kNull;
}

NodeId class_value_of(const Graph& graph, const Trail& trail) {
  for (const Hop& hop : std::views::reverse(trail.hops)) {
    if (hop.link->name != "java.lang.ClassValue$Entry.value") continue;
    // An entry is itself the weak reference to its version; in JDK 25, it has one.
    const NodeId reference = follow_fields(graph, hop.edge.from, "version");
    const NodeId version = graph.referent(reference == kNull ? hop.edge.from : reference);
    return follow_fields(graph, version, "classValue");
  }
  return kNull;
}

void KeyHolders::find(std::span<const NodeId> keys) {
  std::set<NodeId> missing;
  for (const NodeId key : keys) {
    if (key != kNull && holders_.try_emplace(key).second) missing.insert(key);
  }
  if (missing.empty()) return;
  Bitmap wanted(graph_.node_limit());
  for (const NodeId key : missing) wanted.set(key);
  const auto look_in = [&](const Bitmap& sources) {
    for (const Edge& edge : edges_between(graph_, sources, wanted)) {
      const Link& link = trails_.link_of(edge);
      const Link*& best = holders_[edge.to];
      // Among equals the name decides, and not the order of the dump, which varies.
      const bool is_better =
          best == nullptr ? link.rank > Link::Rank::kInternal
                          : std::tie(link.rank, best->name) > std::tie(best->rank, link.name);
      if (is_better) best = &link;
      if (best != nullptr && best->rank >= Link::Rank::kContainer) missing.erase(edge.to);
    }
  };
  // Most are in static fields, which spares a look at every object.
  Bitmap class_objects(graph_.node_limit());
  for (uint32_t index = 0; index < graph_.classes().size(); ++index) {
    class_objects.set(graph_.shape(ClassId{index}).class_object);
  }
  class_objects.reset(kNull);
  look_in(class_objects);
  if (!missing.empty()) look_in(all_nodes(graph_));
}

const Link* KeyHolders::of(NodeId key) const {
  const auto holder = holders_.find(key);
  return holder == holders_.end() ? nullptr : holder->second;
}

}  // namespace leakloop::pins
