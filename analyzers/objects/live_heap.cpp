#include "analyzers/objects/live_heap.h"

#include <set>
#include <tuple>

#include "analyzers/heap/edges_between.h"
#include "analyzers/heap/provenance.h"

namespace leakloop::objects {
namespace {

using namespace heap;
using pins::Link;

// A method that is adding to a collection has the collection's insides in its own locals. So the
// locals that a person wrote are explored before the JDK's, and arrays last. Among the first, an
// object with fields that a person named comes before a collection that may be in one of them.
enum class Turn : uint8_t { kFirm, kOwnObject, kOwnLocal, kLocal, kArray };

Turn turn_of(const Graph& graph, const Origin& origin) {
  if (origin.kind <= Origin::Kind::kThread) return Turn::kFirm;
  if (graph.type_of(origin.node).element_size != 0) return Turn::kArray;
  if (origin.frame == nullptr || !is_own_code(graph, *origin.frame)) return Turn::kLocal;
  return is_jdk_class(graph, graph.class_of(origin.node)) ? Turn::kOwnLocal : Turn::kOwnObject;
}

// Static fields come first, then the fields of threads, and stacks last. Without the detour, a path
// from a static field could still go through a thread, by way of its group.
void explore_from_statics_first(LiveHeap& heap) {
  std::vector<Edge> classes;
  std::vector<NodeId> threads;
  for (const Origin& origin : heap.roots.all()) {
    if (origin.kind == Origin::Kind::kClass) classes.push_back({kNull, origin.node});
    if (origin.kind == Origin::Kind::kThread && origin.thread != nullptr) {
      threads.push_back(origin.node);
      heap.threads.push_back(origin.thread);
    }
  }
  heap.search.explore_around(threads, classes);
  for (const Turn turn :
       {Turn::kFirm, Turn::kOwnObject, Turn::kOwnLocal, Turn::kLocal, Turn::kArray}) {
    std::vector<Edge> starts;
    for (const Origin& origin : heap.roots.all()) {
      if (turn_of(heap.graph, origin) == turn) starts.push_back({kNull, origin.node});
    }
    heap.search.explore(starts);
  }
}

// A local goes by the outermost frame that has it, since the inner ones come and go.
void list_starts(LiveHeap& heap) {
  for (const Origin& origin : heap.roots.all()) {
    if (!heap.nodes.test(origin.node) || heap.search.parent(origin.node) != kNull) continue;
    const Origin*& start = heap.starts.try_emplace(origin.node, &origin).first->second;
    if (start->frame != nullptr && origin.frame != nullptr && origin.thread == start->thread &&
        origin.frame > start->frame)
      start = &origin;
  }
}

// Of several fields that refer to one collection, or static ones that refer to any object, a search
// takes whichever it comes to first, and that varies. This takes the most telling one.
class FieldChoice {
 public:
  explicit FieldChoice(LiveHeap& heap) : heap_(heap), graph_(heap.graph) {}

  void consider_fields_of(NodeId node) {
    const Shape& shape = graph_.shape_of(node);
    if (shape.kind == Kind::kObjectArray) return;
    const std::span<const NodeId> targets = graph_.slots(node);
    for (uint32_t slot = 0; slot < targets.size(); ++slot) {
      const NodeId target = targets[slot];
      if (target == kNull || slot == shape.referent_slot || heap_.search.parent(target) == node ||
          !heap_.nodes.test(target))
        continue;
      const bool is_of_static =
          shape.kind == Kind::kClassObject && graph_.shape_of(target).kind == Kind::kInstance;
      if (!is_of_static && heap_.layouts.of(target).has_own_fields) continue;
      const Link& link = heap_.layouts.link_at(node, slot);
      if (link.rank >= Link::Rank::kGenerated) consider({node, target}, link);
    }
  }

 private:
  void consider(Edge edge, const Link& link) {
    const NodeId parent = heap_.search.parent(edge.to);
    if (parent == kNull) return;
    const Link& present = heap_.trails.link_of({parent, edge.to});
    const bool is_static = graph_.class_at(edge.from) != kNoClass;
    const bool was_static = graph_.class_at(parent) != kNoClass;
    if (std::tie(link.rank, is_static, present.name) <=
            std::tie(present.rank, was_static, link.name) ||
        refused_.contains({edge.to, &link}))
      return;
    if (may_lie_below(edge.from, edge.to)) {
      refused_.emplace(edge.to, &link);
    } else {
      heap_.search.reroute(edge);
    }
  }

  // An element may refer back to its collection, and is then no way to it.
  bool may_lie_below(NodeId node, NodeId top) const {
    constexpr int kLongestPath = 256;
    for (int left = kLongestPath; left > 0 && node != top; --left) {
      node = heap_.search.parent(node);
      if (node == kNull) return false;
    }
    return true;
  }

  LiveHeap& heap_;
  const Graph& graph_;
  std::set<std::pair<NodeId, const Link*>> refused_;
};

void mark_ways_to_old_loaders(LiveHeap& heap) {
  Bitmap& marked = heap.toward_old_loaders;
  const std::vector<NodeId> entries = heap.search.parked_nodes();
  if (entries.empty()) return;
  for (const NodeId node : entries) marked.set(node);
  for (const Edge& edge : edges_between(heap.graph, heap.nodes, Bitmap(marked))) {
    for (NodeId node = edge.from; node != kNull && !marked.test(node);
         node = heap.search.parent(node))
      marked.set(node);
  }
}

}  // namespace

bool is_own_code(const Graph& graph, const StackFrame& frame) {
  return frame.declarer != kNoClass && !is_jdk_class(graph, frame.declarer);
}

LiveHeap::LiveHeap(const Graph& graph, std::span<const LoaderId> old_loaders)
    : graph(graph),
      old_loaders(old_loaders),
      roots(graph),
      search(graph),
      trails(
          graph, roots, search, [](NodeId) { return true; },
          pins::TrailFinder::InnerContainers::kKept),
      layouts(graph, trails),
      toward_old_loaders(graph.node_limit()) {
  for (const LoaderId loader : old_loaders) search.gate(loader);
  explore_from_statics_first(*this);
  nodes = search.passed();
  list_starts(*this);
  FieldChoice choice(*this);
  nodes.for_each([&](NodeId node) { choice.consider_fields_of(node); });
  mark_ways_to_old_loaders(*this);
}

}  // namespace leakloop::objects
