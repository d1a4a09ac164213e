#include "analyzers/heap/row_starts.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "support/parallel.h"

namespace leakloop::heap {

RowStarts::Block RowStarts::pack(std::span<const uint32_t> starts) {
  Block block{.base = starts.front()};
  uint32_t all_distances = 0;
  for (size_t place = 0; place < starts.size(); ++place) {
    const uint32_t distance = starts[place] - block.base;  // That of an earlier row wraps around.
    block.distances[place] = static_cast<uint8_t>(distance);
    all_distances |= distance;
  }
  block.is_scattered = all_distances > UINT8_MAX;
  return block;
}

RowStarts::RowStarts(FlatArray<uint32_t> starts) : size_(starts.size()) {
  if (size_ < kLeastPacked) {
    full_ = std::move(starts);
    return;
  }
  constexpr size_t kBlocksPerTask = 65536;
  const auto starts_in = [&](size_t block) {
    const size_t first = block * kBlockNodes;
    return starts.span().subspan(first, std::min<size_t>(kBlockNodes, size_ - first));
  };
  FlatArray<Block> blocks(piece_count(size_, kBlockNodes));
  std::atomic<size_t> scattered = 0;
  parallel_for_pieces(blocks.size(), kBlocksPerTask, [&](size_t, size_t begin, size_t end) {
    for (size_t block = begin; block < end; ++block) blocks[block] = pack(starts_in(block));
    scattered +=
        std::ranges::count_if(blocks.span().subspan(begin, end - begin), &Block::is_scattered);
  });
  if (scattered > blocks.size() / 4) {
    full_ = std::move(starts);
    return;
  }

  full_ = FlatArray<uint32_t>(scattered * kBlockNodes);
  uint32_t used = 0;
  for (size_t block = 0; block < blocks.size(); ++block) {
    if (!blocks[block].is_scattered) continue;
    std::ranges::copy(starts_in(block), full_.data() + used);
    blocks[block].base = std::exchange(used, used + kBlockNodes);
  }
  blocks_ = std::move(blocks);
}

}  // namespace leakloop::heap
