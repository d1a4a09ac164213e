#pragma once

// What counts as an entry of a holder.

#include "analyzers/objects/live_heap.h"

namespace leakloop::objects {

enum class Membership : uint8_t {
  kEntry,
  kShadow,  // It lasts only while something else keeps an object that it refers to weakly or
            // softly.
  kOfAnotherFinding,  // It is a live thread, or leads to an old loader.
};

class Memberships {
 public:
  explicit Memberships(LiveHeap& heap) : heap_(heap) {}

  // `edge` goes from an array or a collection's node to an element, or along a chain. Ask only once
  // for each.
  Membership of(heap::Edge edge, heap::NodeId holder);

 private:
  LiveHeap& heap_;
  boost::unordered_flat_map<std::pair<heap::NodeId, heap::NodeId>, int> by_holder_and_referent_;
};

// Whether a collection's node has a weak key that is not cleared.
bool has_weak_key(LiveHeap& heap, heap::NodeId node);

// Whether the edge leads to the value of a weak key that is gone, or that something else keeps.
bool is_value_of_passing_key(LiveHeap& heap, heap::Edge edge);

// The bytes of a primitive array up to the last that is not zero, which is how far a buffer that
// doubles its size has been filled.
int64_t filled_bytes_of(const heap::Graph& graph, heap::NodeId array);

}  // namespace leakloop::objects
