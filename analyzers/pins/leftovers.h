#pragma once

// What the tracer is given. A leftover is a set of objects that one iteration made and that go away
// together, such as a class loader with its classes and their instances. It is old once it should
// have gone. The tracer finds what holds the old ones, and need not know why they are old.

#include <cstdint>

#include "analyzers/heap/ids.h"

namespace leakloop::pins {

enum class LeftoverId : uint32_t {};
constexpr LeftoverId kNoLeftover{0};

// The leftovers of one family are the same thing, made again in each iteration.
enum class FamilyId : uint32_t {};
constexpr FamilyId kNoFamily{UINT32_MAX};

class Leftovers {
 public:
  virtual ~Leftovers() = default;

  // The one that the node is part of; kNoLeftover for any other node, and for kNull.
  virtual LeftoverId at(heap::NodeId node) const = 0;

  virtual bool is_old(LeftoverId leftover) const = 0;
  virtual FamilyId family_of(LeftoverId leftover) const = 0;

  // The object that stands for a leftover. Paths end there, and its class goes into fingerprints.
  virtual heap::NodeId head_of(LeftoverId leftover) const = 0;

  // The next node on the way from a part of a leftover to its head; kNull at the head.
  virtual heap::NodeId toward_head(heap::NodeId node) const = 0;

  // Whether a class is there to stay, so that what holds it is beside the point.
  virtual bool is_settled(heap::NodeId class_object) const = 0;

  // Whether a variable that a lambda or an inner class has captured can be the suspect.
  virtual bool may_blame_captures() const { return true; }

  bool is_old_at(heap::NodeId node) const { return is_old(at(node)); }
};

}  // namespace leakloop::pins
