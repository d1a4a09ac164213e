#include "analyzers/browser/referrers.h"

#include "support/progress.h"

namespace leakloop::browser {

using namespace heap;

// One pass counts the references to each node, which sets room aside, and another fills it in.
Referrers::Referrers(const Graph& graph) : ranges_(graph.node_limit()) {
  constexpr NodeId kProgressStep = 1 << 16;
  const auto for_each_edge = [&](auto visit) {
    for (NodeId source = 1; source < graph.node_limit(); ++source) {
      if (source % kProgressStep == 0) report_progress("referrers", source, graph.node_limit());
      for (const NodeId target : graph.slots(source)) {
        if (target != kNull) visit(source, ranges_[target]);
      }
    }
  };
  for_each_edge([](NodeId /*source*/, Range& range) { ++range.end; });
  uint32_t total = 0;
  for (Range& range : ranges_.span()) {
    const uint32_t count = range.end;
    range = {total, total};
    total += count;
  }
  sources_ = FlatArray<NodeId>(total);
  for_each_edge([&](NodeId source, Range& range) { sources_[range.end++] = source; });
}

}  // namespace leakloop::browser
