#include "analyzers/objects/weighing.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analyzers/heap/flood.h"
#include "analyzers/heap/objects.h"

namespace leakloop::objects {
namespace {

using namespace heap;

// What stays if the holders are emptied. A thread takes its stack with it. A local that has another
// path is only at work on that object, as when a list is copying its array.
Bitmap reach_without(const LiveHeap& heap, const Bitmap& heads) {
  std::vector<NodeId> starts;
  for (const Origin& origin : heap.roots.all()) {
    const bool goes = origin.thread != nullptr && heads.test(origin.thread->node);
    const bool is_passing =
        origin.kind == Origin::Kind::kStack && heap.search.parent(origin.node) != kNull;
    if (!goes && !is_passing && !heads.test(origin.node)) starts.push_back(origin.node);
  }
  Flood flood(heap.graph, heads, std::move(starts));
  flood.spread(heap.old_loaders);
  return flood.passed();
}

class Scales {
 public:
  Scales(const LiveHeap& heap, Bitmap left)
      : heap_(heap),
        graph_(heap.graph),
        left_(std::move(left)),
        descriptor_(graph_.classes().first_named("java.io.FileDescriptor")),
        direct_buffer_(graph_.classes().first_named("java.nio.DirectByteBuffer")) {}

  Cost<int64_t> weigh(const Stock& stock) {
    Cost<int64_t> cost;
    std::set<NodeId> descriptors;
    std::vector<NodeId> next = stock.heads;
    const auto reach = [&](NodeId node) {
      if (node != kNull && left_.test(node)) {
        left_.reset(node);
        next.push_back(node);
      } else if (node != kNull && graph_.class_of(node) == descriptor_) {
        descriptors.insert(node);  // The JDK's cleaners refer to it too, in order to close it.
      }
    };
    // It goes level by level, so that the rows can be fetched ahead.
    while (!next.empty()) {
      const std::vector<NodeId> level = std::exchange(next, {});
      for (size_t index = 0; index < level.size(); ++index) {
        graph_.prefetch_ahead(level, index);
        const NodeId node = level[index];
        add_sizes(node, cost);
        if (graph_.class_of(node) == descriptor_) descriptors.insert(node);
        graph_.for_each_strong(node, reach);
        const Thread* thread =
            stock.unit == Pile::Unit::kThreads ? heap_.roots.thread_at(node) : nullptr;
        if (thread == nullptr) continue;
        ++cost.threads;
        std::ranges::for_each(thread->locals, reach);
      }
    }
    constexpr int64_t kLastStandardStream = 2;
    cost.descriptors = std::ranges::count_if(descriptors, [&](NodeId node) {
      return read_integer(graph_, node, "fd").value_or(0) > kLastStandardStream;
    });
    return cost;
  }

 private:
  // A slice of a buffer has no cleaner, and no memory of its own.
  void add_sizes(NodeId node, Cost<int64_t>& cost) const {
    cost.heap_bytes += static_cast<int64_t>(graph_.shallow_size(node));
    if (graph_.class_of(node) == direct_buffer_ && follow_fields(graph_, node, "cleaner") != kNull)
      cost.direct_bytes += read_integer(graph_, node, "capacity").value_or(0);
  }

  const LiveHeap& heap_;
  const Graph& graph_;
  Bitmap left_;  // What no stock has been charged for yet.
  ClassId descriptor_;
  ClassId direct_buffer_;
};

}  // namespace

std::vector<Cost<int64_t>> weigh(const LiveHeap& heap, std::span<const Stock* const> stocks) {
  if (stocks.empty()) return {};
  Bitmap heads(heap.graph.node_limit());
  for (const Stock* stock : stocks) {
    for (const NodeId head : stock->heads) heads.set(head);
  }
  Scales scales(heap, heap.nodes.without(reach_without(heap, heads)));
  std::vector<Cost<int64_t>> costs;
  costs.reserve(stocks.size());
  for (const Stock* stock : stocks) costs.push_back(scales.weigh(*stock));
  return costs;
}

}  // namespace leakloop::objects
