#pragma once

#include <array>
#include <bit>
#include <mutex>
#include <span>

#include "analyzers/heap/level.h"
#include "support/flat_array.h"

namespace leakloop::heap {

// What a search has reached, and from where. Of the parents on one level the lowest wins, so the
// order of the claims does not matter.
struct Territory {
  static constexpr size_t kZones = 64;

  Territory(Bitmap passed, size_t node_limit)
      : reached(std::move(passed)),
        parents(node_limit),
        zone_bits(std::bit_width((node_limit / kZones) | 63U)) {}

  Bitmap reached;  // Without the level that is being claimed.
  FlatArray<NodeId> parents;
  unsigned zone_bits;  // A zone is a range of nodes, and of whole words in a bitmap.
  std::array<std::mutex, kZones> locks;
};

// One thread's claims on the nodes of the next level. They are settled a zone at a time: at
// random, each would miss both the cache and the TLB, and need an atomic update.
class alignas(64) Claims {
 public:
  explicit Claims(Territory& territory);

  void add(Edge edge, Level& next) {
    const size_t zone = edge.to >> territory_.zone_bits;
    const size_t place = zone * capacity_ + counts_[zone];
    waiting_[place] = edge;
    waiting_.prefetch(place + kSlack);
    zones_in_use_ |= uint64_t{1} << zone;
    if (++counts_[zone] == capacity_) settle(zone, next);
  }

  void settle_all(Level& next) {
    for (; zones_in_use_ != 0; zones_in_use_ &= zones_in_use_ - 1) {
      settle(static_cast<size_t>(std::countr_zero(zones_in_use_)), next);
    }
  }

 private:
  static constexpr size_t kSlack = 16;  // Two cache lines.

  void settle(size_t zone, Level& next);

  Territory& territory_;
  size_t capacity_;  // Of each zone.
  FlatArray<Edge> waiting_;
  std::array<uint32_t, Territory::kZones> counts_{};
  uint64_t zones_in_use_ = 0;
};

}  // namespace leakloop::heap
