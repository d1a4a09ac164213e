#include "analyzers/objects/entries.h"

#include <algorithm>
#include <array>

namespace leakloop::objects {
namespace {

using namespace heap;

NodeId key_of(LiveHeap& heap, NodeId node) {
  const uint32_t slot = heap.layouts.of(node).key_slot;
  return slot == kNoSlot ? kNull : heap.graph.slots(node)[slot];
}

// The node itself, or else its key, if that is a Reference which is not cleared; or kNull.
NodeId weak_key_of(LiveHeap& heap, NodeId node) {
  if (heap.graph.referent(node) != kNull) return node;
  const NodeId key = key_of(heap, node);
  return key != kNull && heap.graph.referent(key) != kNull ? key : kNull;
}

// That is so if the way to its referent goes through an entry of the same kind: its own, or that of
// another key which it keeps in turn.
bool keeps_its_referent(LiveHeap& heap, NodeId reference) {
  constexpr int kLongestWay = 24;
  NodeId node = heap.graph.referent(reference);
  if (!heap.nodes.test(node)) return false;
  for (int left = kLongestWay; left > 0; --left) {
    node = heap.search.parent(node);
    if (node == kNull || heap.graph.class_at(node) != kNoClass) return false;
    const NodeId key = weak_key_of(heap, node);
    if (key != kNull && heap.graph.class_of(key) == heap.graph.class_of(reference)) return true;
  }
  return false;
}

}  // namespace

// An object may well have a weak reference or two in one holder. Any more of them pile up for as
// long as it lives.
Membership Memberships::of(Edge edge, NodeId holder) {
  constexpr int kMostShadowsOfOne = 2;
  const Graph& graph = heap_.graph;
  if (heap_.toward_old_loaders.test(edge.to) ||
      heap_.toward_old_loaders.test(key_of(heap_, edge.from)) ||
      (heap_.search.parent(edge.to) == kNull && heap_.roots.thread_at(edge.to) != nullptr))
    return Membership::kOfAnotherFinding;
  NodeId reference = heap_.layouts.of(edge.from).is_node() ? weak_key_of(heap_, edge.from) : kNull;
  if (reference == kNull && graph.referent(edge.to) != kNull) reference = edge.to;
  const bool is_shadow =
      reference != kNull && !keeps_its_referent(heap_, reference) &&
      ++by_holder_and_referent_[{holder, graph.referent(reference)}] <= kMostShadowsOfOne;
  return is_shadow ? Membership::kShadow : Membership::kEntry;
}

bool has_weak_key(LiveHeap& heap, NodeId node) { return weak_key_of(heap, node) != kNull; }

bool is_value_of_passing_key(LiveHeap& heap, Edge edge) {
  const Graph& graph = heap.graph;
  const uint32_t slot = heap.layouts.of(edge.from).value_slot;
  if (slot == kNoSlot || graph.slots(edge.from)[slot] != edge.to) return false;
  return std::ranges::any_of(std::array{edge.from, key_of(heap, edge.from)}, [&](NodeId key) {
    return key != kNull && graph.shape_of(key).referent_slot != kNoSlot &&
           (graph.referent(key) == kNull || !keeps_its_referent(heap, key));
  });
}

int64_t filled_bytes_of(const Graph& graph, NodeId array) {
  hprof::Cursor data = graph.record(array).data;
  return static_cast<int64_t>(data.bytes(data.left()).find_last_not_of('\0') + 1);
}

}  // namespace leakloop::objects
