#pragma once

// A ThreadLocal or a ClassValue is the key under which a trail's value is stored. It is not on the
// trail, but its field is where a person has to look.

#include <map>
#include <span>

#include "analyzers/pins/trail.h"

namespace leakloop::pins {

// Each is kNull if the trail has none, or if it was collected.
heap::NodeId thread_local_of(const heap::Graph& graph, const Trail& trail);
heap::NodeId class_value_of(const heap::Graph& graph, const Trail& trail);

class KeyHolders {
 public:
  KeyHolders(const heap::Graph& graph, TrailFinder& trails) : graph_(graph), trails_(trails) {}

  // Takes many keys at once, since it may have to look at every object.
  void find(std::span<const heap::NodeId> keys);

  // The most telling field that holds a key given to `find`; null if there is none.
  const Link* of(heap::NodeId key) const;

 private:
  const heap::Graph& graph_;
  TrailFinder& trails_;
  std::map<heap::NodeId, const Link*> holders_;
};

}  // namespace leakloop::pins
