#include "analyzers/heap/depth_first.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "analyzers/support/bitmap.h"
#include "analyzers/support/parallel.h"
#include "analyzers/support/progress.h"

namespace leakloop::heap {
namespace {

constexpr size_t kLookAhead = 32;
constexpr size_t kStackLookAhead = 4;
constexpr size_t kBucketSize = 32768;  // The arcs into so many nodes fit in the cache, as a rule.

// Reads each row once. Until the search is over, an arc leads from a number to a node.
class Walk {
 public:
  Walk(const Graph& graph, std::span<const NodeId> roots, DepthFirstTree& tree)
      : graph_(graph), tree_(tree), arcs_(graph.edge_limit()), is_root_(graph.node_limit()) {
    for (const NodeId root : roots) is_root_.set(root);
    seen_ = is_root_;
    is_root_.for_each([&](NodeId root) { walk_from(root); });
  }

  std::span<Arc> other_arcs() { return arcs_.span().first(other_count_); }

 private:
  // The stack of arcs to try grows down from the end of the array that holds the others.
  void walk_from(NodeId root) {
    for (visit({0, root}); top_ < arcs_.size();) {
      const Arc arc = arcs_[top_++];
      if (top_ + kStackLookAhead < arcs_.size()) prefetch(arcs_[top_ + kStackLookAhead].to);
      if (seen_.test(arc.to)) {
        arcs_[other_count_++] = arc;
      } else {
        visit(arc);
      }
    }
  }

  void visit(Arc arc) {
    const NodeId node = arc.to;
    const Number number = tree_.size++;
    const NodeId own_class = graph_.shape_of(node).class_object;
    graph_.for_each_strong(node, [&](NodeId target) {
      // Most objects' classes are roots, and an arc into a root changes no dominator.
      if (target == kNull || (target == own_class && is_root_.test(target))) return;
      prefetch(target);
      arcs_[--top_] = {number, target};
    });
    seen_.set(node);
    tree_.nodes[number] = node;
    tree_.parents[number] = arc.from;
    tree_.shallow_words[number] = std::min<uint64_t>(graph_.shallow_size(node) / 8, UINT32_MAX);
    if (number % kBucketSize == 0) report_progress("ordering", number, graph_.node_limit());
  }

  [[gnu::always_inline]] void prefetch(NodeId node) const {
    graph_.prefetch_soon(node);
    seen_.prefetch(node);
  }

  const Graph& graph_;
  DepthFirstTree& tree_;
  FlatArray<Arc> arcs_;
  size_t other_count_ = 0;
  size_t top_ = arcs_.size();
  Bitmap is_root_;
  Bitmap seen_;
};

void number_nodes(DepthFirstTree& tree) {
  parallel_for_pieces(tree.size, kBucketSize, [&](size_t, size_t begin, size_t end) {
    for (auto number = static_cast<Number>(begin); number < end; ++number) {
      if (number + kLookAhead < end) tree.numbers.prefetch(tree.nodes[number + kLookAhead]);
      tree.numbers[tree.nodes[number]] = number;
    }
  });
}

void sort_bucket(std::span<Arc> bucket) {
  const std::vector<Arc> unsorted(bucket.begin(), bucket.end());
  std::vector<uint32_t> ends(kBucketSize);
  for (const Arc arc : unsorted) ++ends[arc.to % kBucketSize];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (const Arc arc : unsorted) bucket[--ends[arc.to % kBucketSize]] = arc;
}

// Gives the targets their numbers, and sorts by them: into buckets first, and then inside each.
FlatArray<Arc> sort_by_target(std::span<Arc> arcs, const DepthFirstTree& tree) {
  const size_t buckets = piece_count(tree.size, kBucketSize);
  const size_t piece_size = std::max(kBucketSize, arcs.size() / 256);
  std::vector places(piece_count(arcs.size(), piece_size), std::vector<size_t>(buckets));
  parallel_for_pieces(arcs.size(), piece_size, [&](size_t piece, size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      if (index + kLookAhead < end) tree.numbers.prefetch(arcs[index + kLookAhead].to);
      arcs[index].to = tree.numbers[arcs[index].to];
    }
    for (const Arc arc : arcs.subspan(begin, end - begin)) ++places[piece][arc.to / kBucketSize];
  });

  std::vector<size_t> bucket_starts{0};
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    size_t next = bucket_starts.back();
    for (std::vector<size_t>& piece : places) next += std::exchange(piece[bucket], next);
    bucket_starts.push_back(next);
  }

  FlatArray<Arc> sorted(arcs.size());
  parallel_for_pieces(arcs.size(), piece_size, [&](size_t piece, size_t begin, size_t end) {
    for (const Arc arc : arcs.subspan(begin, end - begin)) {
      sorted[places[piece][arc.to / kBucketSize]++] = arc;
    }
  });
  parallel_for(buckets, [&](size_t bucket) {
    const size_t start = bucket_starts[bucket];
    sort_bucket(sorted.span().subspan(start, bucket_starts[bucket + 1] - start));
  });
  return sorted;
}

}  // namespace

DepthFirstTree search_depth_first(const Graph& graph, std::span<const NodeId> roots) {
  const size_t limit = graph.node_limit();
  DepthFirstTree tree{.numbers = FlatArray<Number>(limit),
                      .nodes = FlatArray<NodeId>(limit),
                      .parents = FlatArray<Number>(limit),
                      .shallow_words = FlatArray<uint32_t>(limit)};
  Walk walk(graph, roots, tree);
  number_nodes(tree);
  tree.other_arcs = sort_by_target(walk.other_arcs(), tree);
  return tree;
}

}  // namespace leakloop::heap
