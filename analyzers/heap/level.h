#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "analyzers/heap/ids.h"
#include "support/bitmap.h"

namespace leakloop::heap {

// The nodes of one level of a search. A narrow level is a list, since a linked list has millions
// of levels. A wide one is a bitmap, which is small, and yields nodes in the order of their rows.
class Level {
 public:
  explicit Level(size_t node_limit) : bits_(node_limit) {}

  // Adds the edges' targets. Several threads may, if theirs share no word of the bitmap.
  void add(std::span<const Edge> edges) {
    size_t index = size_.fetch_add(edges.size(), std::memory_order_relaxed);
    for (const Edge edge : edges) {
      if (index < kMostNarrow) {
        list_[index++] = edge.to;
      } else {
        bits_.set(edge.to);
      }
    }
  }

  // Call this once all are added.
  void seal() {
    if (!is_wide()) return;
    for (const NodeId node : list_) bits_.set(node);
  }

  void clear() {
    if (is_wide()) bits_.clear();
    size_.store(0, std::memory_order_relaxed);
  }

  size_t size() const { return size_.load(std::memory_order_relaxed); }
  bool is_wide() const { return size() > kMostNarrow; }
  std::span<const NodeId> narrow() const { return std::span(list_).first(size()); }
  const Bitmap& wide() const { return bits_; }

 private:
  static constexpr size_t kMostNarrow = 8192;

  std::atomic<size_t> size_ = 0;
  std::vector<NodeId> list_ = std::vector<NodeId>(kMostNarrow);
  Bitmap bits_;
};

}  // namespace leakloop::heap
