#pragma once

#include <array>
#include <cstdint>

#include "analyzers/heap/ids.h"
#include "support/flat_array.h"

namespace leakloop::heap {

// Says for each node where its row starts, in little more than a byte a node.
//
// Most collectors dump objects in the order of their addresses, which is the order of the nodes.
// The rows of neighbouring nodes then lie close together, so a block of nodes needs one full number
// and a byte for each node's distance from it. A block whose rows lie further apart, as around a
// long array, is *scattered*, and keeps a full number for each node.
class RowStarts {
 public:
  // Packing slows each look-up down, and for fewer nodes it would save under 3 MB.
  static constexpr size_t kLeastPacked = 1'000'000;

  RowStarts() = default;

  // `starts` has an entry for each node. If many blocks are scattered, it is not packed, since
  // each look-up in such a block would miss the cache twice.
  explicit RowStarts(FlatArray<uint32_t> starts);

  size_t size() const { return size_; }
  bool is_packed() const { return blocks_.size() != 0; }

  uint32_t operator[](NodeId node) const {
    if (!is_packed()) return full_[node];
    const Block& block = blocks_[node / kBlockNodes];
    const uint32_t place = node % kBlockNodes;
    return block.is_scattered ? full_[block.base + place] : block.base + block.distances[place];
  }

  [[gnu::always_inline]] void prefetch(NodeId node) const {
    if (is_packed()) {
      blocks_.prefetch(node / kBlockNodes);
    } else {
      full_.prefetch(node);
    }
  }

 private:
  static constexpr uint32_t kBlockNodes = 27;  // So that a block is half a cache line.

  struct Block {
    uint32_t base;  // The start of the first row; or, if scattered, the block's place in `full_`.
    bool is_scattered;
    std::array<uint8_t, kBlockNodes> distances;
  };

  static Block pack(std::span<const uint32_t> starts);

  size_t size_ = 0;
  FlatArray<Block> blocks_;
  FlatArray<uint32_t> full_;
};

}  // namespace leakloop::heap
