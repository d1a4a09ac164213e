#pragma once

#include <span>

#include "analyzers/heap/graph.h"

namespace leakloop::browser {

// The graph's edges in reverse, of every strength. An instance's edge to its class is left out.
class Referrers {
 public:
  explicit Referrers(const heap::Graph& graph);

  // One for each reference, in the order of their addresses.
  std::span<const heap::NodeId> of(heap::NodeId node) const {
    return sources_.span().subspan(ranges_[node].begin, ranges_[node].end - ranges_[node].begin);
  }

 private:
  struct Range {
    uint32_t begin;
    uint32_t end;
  };

  FlatArray<Range> ranges_;
  FlatArray<heap::NodeId> sources_;
};

}  // namespace leakloop::browser
