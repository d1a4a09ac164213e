#include "analyzers/limits/eldest.h"

#include <algorithm>

#include "analyzers/limits/ageing.h"
#include "analyzers/limits/moves.h"
#include "analyzers/limits/size_bound.h"
#include "analyzers/limits/size_checks.h"

namespace leakloop::limits {
namespace {

using namespace heap;

// Without a method unless the object is a LinkedHashMap that overrides it.
classes::MethodRef eldest_method_of(Code& code, NodeId map) {
  const Graph& graph = code.graph();
  if (map == kNull || !graph.classes().extends(graph.class_of(map), "java.util.LinkedHashMap"))
    return {};
  return code.method_of(graph.class_of(map), "removeEldestEntry", "(Ljava/util/Map$Entry;)Z");
}

// Whether the map's `removeEldestEntry` removes from the holder, and all that adds to the holder
// adds to the map.
bool governs(const Values& values, NodeId map, const classes::Method* eldest,
             std::span<const Reading* const> readings) {
  const auto evicts = [&](const Reading* reading) {
    return reading->walk().start.method == eldest &&
           std::ranges::any_of(reading->uses(), &Use::removes);
  };
  const auto adds_to_map = [&](const Event& event) {
    return event.kind == Event::Kind::kCall && event.term->has_receiver &&
           effect_of(*event.term) == Use::Kind::kAdd &&
           values.node_of(event.term->operands.front()) == map;
  };
  return std::ranges::any_of(readings, evicts) && std::ranges::all_of(readings, [&](auto* each) {
           return !each->adds() || std::ranges::any_of(each->walk().events, adds_to_map);
         });
}

std::optional<Limit> limit_of_map(const Values& outer, NodeId map, classes::MethodRef eldest,
                                  const Holder& holder, std::span<const Reading* const> others) {
  const Values values = outer.within(map);
  const auto link = [&](const classes::CallSite& site) { return values.callee_of(site); };
  const Reading reading(values.code().walk(eldest, link), [&](const Term& term) {
    const NodeId node = values.node_of(&term);
    return node == map || std::ranges::count(holder.objects, node) > 0;
  });
  if (!reading.is_complete()) return std::nullopt;

  // The method may say that the eldest is to go, or remove it by itself.
  classes::Guards removal = reading.walk().events.back().guards;
  for (const Use& use : reading.uses()) {
    if (use.removes()) std::ranges::copy(use.event->guards, std::back_inserter(removal));
  }
  const SizeBounds bounds(values, reading, size_of(values.code().graph(), map));
  const bool moves = moves_entries(values, reading, removal);
  if (const auto bound = bounds.of_removal_after_each(removal))
    return limit_of(moves ? Bound{} : *bound);
  const std::optional<Lifetime> lifetime = Ageing(values, reading, others).of_oldest(removal);
  if (lifetime) return limit_of(moves ? Lifetime{} : *lifetime);
  return waits_for_size(values, reading, removal, nullptr) ? std::optional(limit_of(Bound{}))
                                                           : std::nullopt;
}

}  // namespace

std::optional<Limit> limit_by_eldest(const Values& values, const Holder& holder,
                                     const Survey& survey) {
  const std::vector<const Reading*> readings = survey.readings();
  for (const NodeId map : holder.objects) {
    if (const auto eldest = eldest_method_of(values.code(), map); eldest.method != nullptr)
      return limit_of_map(values, map, eldest, holder, readings);
  }
  const Graph& graph = values.code().graph();
  if (holder.owner() == kNull || is_array(graph, holder.owner())) return std::nullopt;
  for (const NodeId map : graph.slots(holder.owner())) {
    const classes::MethodRef eldest = eldest_method_of(values.code(), map);
    if (eldest.method != nullptr && governs(values, map, eldest.method, readings))
      return limit_of_map(values, map, eldest, holder, readings);
  }
  return std::nullopt;
}

}  // namespace leakloop::limits
