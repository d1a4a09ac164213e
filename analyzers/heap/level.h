#pragma once

#include <algorithm>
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
  // Going through the bitmap pays once the level has a node for every few words of it.
  explicit Level(size_t node_limit)
      : list_(std::clamp<size_t>(node_limit / 512, 512, 8192)), bits_(node_limit) {}

  // Adds the edges' targets. Several threads may, if theirs share no word of the bitmap.
  void add(std::span<const Edge> edges) {
    size_t index = size_.fetch_add(edges.size(), std::memory_order_relaxed);
    for (const Edge edge : edges) {
      if (index < list_.size()) {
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
  bool is_wide() const { return size() > list_.size(); }
  std::span<const NodeId> narrow() const { return std::span(list_).first(size()); }
  const Bitmap& wide() const { return bits_; }

 private:
  std::atomic<size_t> size_ = 0;
  std::vector<NodeId> list_;  // As long as a narrow level can be.
  Bitmap bits_;
};

}  // namespace leakloop::heap
