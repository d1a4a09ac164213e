#pragma once

#include <utility>

#include "analyzers/heap/flow/flow_graph.h"

namespace leakloop::flow {

// A tree that gains its nodes in the order of their numbers. Each also gets a jump to an ancestor,
// as in a skew-binary list: by parents alone, two long lists of the same elements would take
// quadratic time.
class GrowingTree {
 public:
  explicit GrowingTree(Number size)
      : parents_(FlatArray<Number>::populated(size)),
        jumps_(FlatArray<Number>::populated(size)),
        orders_(size) {}

  // Hangs the node under the nearest of `start` and its ancestors that is high enough. The root
  // must be, as must all above one that is.
  template <class IsHighEnough>
  void add(Number number, Number start, IsHighEnough is_high_enough) {
    Number parent = start;
    while (!is_high_enough(parent)) {
      const bool may_jump = orders_[parent] > 1 && !is_high_enough(jumps_[parent]);
      parent = may_jump ? jumps_[parent] : parents_[parent];
    }
    const bool joins_two = orders_[parent] == orders_[jumps_[parent]];
    parents_[number] = parent;
    jumps_[number] = joins_two ? jumps_[jumps_[parent]] : parent;
    orders_[number] = joins_two ? orders_[parent] + 1 : 1;
  }

  FlatArray<Number> parents() && { return std::move(parents_); }

 private:
  FlatArray<Number> parents_;
  FlatArray<Number> jumps_;
  FlatArray<uint8_t> orders_;  // A jump of order n is 2^n - 1 steps long.
};

}  // namespace leakloop::flow
