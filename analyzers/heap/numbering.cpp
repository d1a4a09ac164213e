#include "analyzers/heap/numbering.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/bitmap.h"
#include "support/parallel.h"
#include "support/progress.h"

namespace leakloop::heap {
namespace {

using flow::Arc;
using flow::Number;

constexpr Number kBatchSize = 32768;
constexpr Number kLookAhead = 24;

// Takes the queue in batches, and each in two steps, so that the cache misses of a step overlap.
class Numberer {
 public:
  explicit Numberer(const Graph& graph)
      : graph_(graph),
        numbers_(FlatArray<Number>::populated(graph.node_limit())),
        nodes_(FlatArray<NodeId>::populated(graph.node_limit() + 1)),
        parents_(FlatArray<Number>::populated(graph.node_limit() + 1)),
        shallow_words_(FlatArray<uint32_t>::populated(graph.node_limit())),
        arcs_(graph.edge_limit()),
        roots_(graph.node_limit()) {}

  Numbering run(std::span<const NodeId> roots) && {
    for (const NodeId root : roots) {
      if (root == kNull || numbers_[root] != 0) continue;
      roots_.set(root);
      nodes_[size_] = root;
      numbers_[root] = last_root_ = size_++;
    }
    while (listed_ < size_) {
      std::span<const Arc> references = list_batch(size_, arc_count_);
      while (size_ - listed_ >= kBatchSize) references = number_and_list_next(references);
      number_targets(references);
    }
    parents_.truncate(size_);
    arcs_.truncate(arc_count_);
    return {{std::move(parents_), std::move(arcs_)},
            std::move(numbers_),
            std::move(nodes_),
            std::move(shallow_words_)};
  }

 private:
  // While a whole batch waits in the queue, the two steps can each have a thread.
  std::span<const Arc> number_and_list_next(std::span<const Arc> references) {
    const Number size = size_;
    const size_t free_arc = arc_count_ + references.size();
    std::span<const Arc> next;
    side_by_side([&] { next = list_batch(size, free_arc); }, [&] { number_targets(references); });
    std::memmove(arcs_.data() + arc_count_, next.data(), next.size_bytes());
    return {arcs_.data() + arc_count_, next.size()};
  }

  // Writes the references of the next nodes below `size` as arcs from a number to a node.
  std::span<const Arc> list_batch(Number size, size_t first_arc) {
    const Number begin = listed_;
    const Number end = begin + std::min(kBatchSize, size - begin);
    listed_ = end;
    Arc* const first = arcs_.data() + first_arc;
    Arc* last = first;
    for (Number number = begin; number < end; ++number) {
      if (size - number > 2 * kLookAhead) graph_.prefetch_start(nodes_[number + 2 * kLookAhead]);
      if (size - number > kLookAhead) graph_.prefetch_row(nodes_[number + kLookAhead]);
      const NodeId node = nodes_[number];
      shallow_words_[number] = std::min<uint64_t>(graph_.shallow_size(node) / 8, UINT32_MAX);
      const NodeId own_class = graph_.shape_of(node).class_object;
      graph_.for_each_strong(node, [&](NodeId target) {
        if (target == kNull || (target == own_class && roots_.test(target))) return;
        if (end - begin < kLookAhead) graph_.prefetch_soon(target);  // As along a linked list.
        *last++ = {number, target};
      });
    }
    return {first, last};
  }

  // No branch depends on memory: what is not wanted is written too, and then written over.
  void number_targets(std::span<const Arc> references) {
    Number size = size_;
    size_t arc_count = arc_count_;
    for (size_t index = 0; index < references.size(); ++index) {
      numbers_.prefetch(references[std::min(index + 2 * kLookAhead, references.size() - 1)].to);
      const auto [from, node] = references[index];
      const Number known = numbers_[node];
      const Number is_new = known == 0 ? 1 : 0;
      numbers_[node] = known + is_new * size;
      nodes_[size] = node;
      parents_[size] = from;
      size += is_new;
      arcs_[arc_count] = {from, known};
      arc_count += known > last_root_ ? 1 : 0;  // An arc into a root changes no dominator.
    }
    if (size_ / kBatchSize != size / kBatchSize) {
      report_progress("numbering", size, graph_.node_limit());
    }
    size_ = size;
    arc_count_ = arc_count;
  }

  const Graph& graph_;
  FlatArray<Number> numbers_;
  FlatArray<NodeId> nodes_;
  FlatArray<Number> parents_;
  FlatArray<uint32_t> shallow_words_;
  FlatArray<Arc> arcs_;
  Bitmap roots_;  // Listing cannot ask `numbers_`, which the other thread may be writing.
  size_t arc_count_ = 0;
  Number listed_ = 1;  // The nodes from here up to `size_` are the queue.
  Number size_ = 1;
  Number last_root_ = 0;
};

}  // namespace

Numbering number_breadth_first(const Graph& graph, std::span<const NodeId> roots) {
  return Numberer(graph).run(roots);
}

}  // namespace leakloop::heap
