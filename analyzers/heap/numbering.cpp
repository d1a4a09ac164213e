#include "analyzers/heap/numbering.h"

#include <algorithm>
#include <utility>

#include "support/progress.h"

namespace leakloop::heap {
namespace {

using flow::Arc;
using flow::Number;

constexpr Number kBatchSize = 4096;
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
        arcs_(graph.edge_limit()) {}

  Numbering run(std::span<const NodeId> roots) && {
    for (const NodeId root : roots) {
      if (root == kNull || numbers_[root] != 0) continue;
      nodes_[size_] = root;
      numbers_[root] = last_root_ = size_++;
    }
    for (Number begin = 1, end = 0; begin < size_; begin = end) {
      end = begin + std::min(kBatchSize, size_ - begin);
      number_targets(list_references(begin, end));
      if (begin / kBatchSize != end / kBatchSize) {
        report_progress("numbering", end, graph_.node_limit());
      }
    }
    parents_.truncate(size_);
    arcs_.truncate(arc_count_);
    return {{std::move(parents_), std::move(arcs_)},
            std::move(numbers_),
            std::move(nodes_),
            std::move(shallow_words_)};
  }

 private:
  // Writes them after the finished arcs. For now, each leads from a number to a node.
  std::span<const Arc> list_references(Number begin, Number end) {
    Arc* const first = arcs_.data() + arc_count_;
    Arc* last = first;
    const Number size = size_;
    for (Number number = begin; number < end; ++number) {
      if (size - number > 2 * kLookAhead) graph_.prefetch_start(nodes_[number + 2 * kLookAhead]);
      if (size - number > kLookAhead) graph_.prefetch_row(nodes_[number + kLookAhead]);
      const NodeId node = nodes_[number];
      shallow_words_[number] = std::min<uint64_t>(graph_.shallow_size(node) / 8, UINT32_MAX);
      const NodeId own_class = graph_.shape_of(node).class_object;
      graph_.for_each_strong(node, [&](NodeId target) {
        if (target == kNull || (target == own_class && is_root(numbers_[target]))) return;
        if (end - begin < kLookAhead) graph_.prefetch_soon(target);  // As along a linked list.
        *last++ = {number, target};
      });
    }
    return {first, last};
  }

  // No branch depends on memory: what is not wanted is written too, and then written over.
  void number_targets(std::span<const Arc> references) {
    Number size = size_;
    for (size_t index = 0; index < references.size(); ++index) {
      numbers_.prefetch(references[std::min(index + 2 * kLookAhead, references.size() - 1)].to);
      const auto [from, node] = references[index];
      const Number known = numbers_[node];
      const Number is_new = known == 0 ? 1 : 0;
      numbers_[node] = known + is_new * size;
      nodes_[size] = node;
      parents_[size] = from;
      size += is_new;
      arcs_[arc_count_] = {from, known};
      arc_count_ += known > last_root_ ? 1 : 0;  // An arc into a root changes no dominator.
    }
    size_ = size;
  }

  bool is_root(Number number) const { return number != 0 && number <= last_root_; }

  const Graph& graph_;
  FlatArray<Number> numbers_;
  FlatArray<NodeId> nodes_;
  FlatArray<Number> parents_;
  FlatArray<uint32_t> shallow_words_;
  FlatArray<Arc> arcs_;
  size_t arc_count_ = 0;
  Number size_ = 1;
  Number last_root_ = 0;
};

}  // namespace

Numbering number_breadth_first(const Graph& graph, std::span<const NodeId> roots) {
  return Numberer(graph).run(roots);
}

}  // namespace leakloop::heap
