#pragma once

// What the fields of a class mean for routes.

#include <optional>
#include <vector>

#include "analyzers/pins/trail.h"

namespace leakloop::objects {

struct Layout {
  std::vector<const pins::Link*> links;  // Of each slot.
  // A node stands for one entry of a collection, and has a slot for its value.
  uint32_t value_slot = heap::kNoSlot;
  uint32_t key_slot = heap::kNoSlot;
  bool is_collection = false;       // It has insides and is no node; or it is an array.
  bool has_own_fields = false;      // So routes through it start anew.
  bool has_container_name = false;  // It may be a part of a list or a map that a person wrote.

  bool is_node() const { return value_slot != heap::kNoSlot; }
};

// Whether the link is part of a collection's insides.
bool is_inside(const pins::Link& link);

class Layouts {
 public:
  Layouts(const heap::Graph& graph, pins::TrailFinder& trails)
      : graph_(graph), trails_(trails), by_class_(graph.classes().size()) {}

  const Layout& of(heap::NodeId node) {
    std::optional<Layout>& known = by_class_[index_of(graph_.class_of(node))];
    if (!known) known = lay_out(node);
    return *known;
  }

  // Also for a static field, which is in no layout.
  const pins::Link& link_at(heap::NodeId node, uint32_t slot) {
    const Layout& layout = of(node);
    return slot < layout.links.size() ? *layout.links[slot] : trails_.link_at(node, slot);
  }

  // Whether a field names a holder well enough, whatever leads to it. The array or the first node
  // of a list that a person wrote does not, if a field has led to that list; nor does what a
  // library's own kind of map wraps.
  bool starts_route(heap::Edge edge, const pins::Link& link, bool follows_field);

 private:
  Layout lay_out(heap::NodeId node);

  const heap::Graph& graph_;
  pins::TrailFinder& trails_;
  std::vector<std::optional<Layout>> by_class_;
};

}  // namespace leakloop::objects
