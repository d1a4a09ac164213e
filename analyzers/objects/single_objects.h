#pragma once

#include "analyzers/pins/leftovers.h"

namespace leakloop::objects {

// Presents plain objects to the tracer: each is a leftover of its own.
class SingleObjects : public pins::Leftovers {
 public:
  pins::LeftoverId at(heap::NodeId node) const override { return pins::LeftoverId{node}; }
  bool is_old(pins::LeftoverId /*leftover*/) const override { return true; }
  pins::FamilyId family_of(pins::LeftoverId /*leftover*/) const override { return {}; }
  heap::NodeId head_of(pins::LeftoverId leftover) const override {
    return static_cast<heap::NodeId>(leftover);
  }
  heap::NodeId toward_head(heap::NodeId /*node*/) const override { return heap::kNull; }
  bool is_settled(heap::NodeId /*class_object*/) const override { return true; }
  // An object's own callbacks capture it, so the fault is with what holds those.
  bool may_blame_captures() const override { return false; }
};

}  // namespace leakloop::objects
