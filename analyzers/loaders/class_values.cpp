#include "analyzers/loaders/class_values.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/heap/search.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

std::vector<NodeId> unreferenced_maps(const Graph& graph, const Bitmap& unexplained) {
  std::vector<NodeId> maps;
  const ClassId map_class = graph.classes().first_named("java.lang.ClassValue$ClassValueMap");
  unexplained.for_each([&](NodeId node) {
    if (graph.class_of(node) == map_class) maps.push_back(node);
  });
  return maps;
}

// The old loaders whose worlds the map reaches without passing through another's.
std::set<LoaderId> old_loaders_held_by(const Graph& graph, NodeId map, Bitmap& seen,
                                       const std::function<bool(LoaderId)>& is_old) {
  std::set<LoaderId> old_loaders;
  for (std::vector<NodeId> waiting{map}; !waiting.empty();) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    graph.for_each_strong(node, [&](NodeId target) {
      if (target == kNull || seen.test(target)) return;
      if (is_old(graph.owner(target))) {
        old_loaders.insert(graph.owner(target));
      } else {
        seen.set(target);
        waiting.push_back(target);
      }
    });
  }
  return old_loaders;
}

// No record says whether a collection came before the dump. Without one, there are short-lived
// objects that nothing reaches.
bool holds_garbage(const Graph& graph, const Bitmap& explained, const std::vector<NodeId>& maps) {
  Search rest(graph, explained);
  std::vector<Edge> starts;
  starts.reserve(maps.size());
  for (const NodeId map : maps) starts.push_back({kNull, map});
  rest.follow(Strength::kSoft);
  rest.explore(starts);
  bool found = false;
  all_nodes(graph).without(rest.passed()).for_each([&](NodeId node) {
    const std::string& name = graph.type_of(node).name;
    found = found || name == "java.lang.StringBuilder" || name == "java.util.ArrayList$Itr";
  });
  return found;
}

}  // namespace

std::vector<NodeId> infer_class_value_roots(const Graph& graph, const Families& families,
                                            const ClassValueEvidence& evidence) {
  std::vector<NodeId> roots;
  if (graph.classes().first_named("java.lang.ClassValue$ClassValueMap") == kNoClass) return roots;
  const std::vector<NodeId> maps =
      unreferenced_maps(graph, all_nodes(graph).without(evidence.explained));
  std::vector<NodeId> sole_explanations;
  Bitmap seen = evidence.outside;
  for (const NodeId map : maps) {
    std::map<const LoaderFamily*, int> generations;
    bool explains = false;
    for (const LoaderId loader : old_loaders_held_by(graph, map, seen, evidence.is_old)) {
      ++generations[families.of(loader)];
      explains = explains || !evidence.explained.test(graph.loader(loader).node);
    }
    // A map on one of a loader's own classes would not hold other generations.
    if (std::ranges::any_of(generations, [](const auto& entry) { return entry.second > 1; })) {
      roots.push_back(map);
    } else if (explains) {
      sole_explanations.push_back(map);
    }
  }
  // Once those are roots, the maps on the classes of the loaders they hold explain nothing.
  if (!roots.empty() || sole_explanations.empty()) return roots;
  return holds_garbage(graph, evidence.explained, maps) ? roots : sole_explanations;
}

}  // namespace leakloop::loaders
