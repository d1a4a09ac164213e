// The graph has no reverse edges, so the references into a few nodes take a pass over the sources.
// Going through them row by row is slow, since each row's length depends on its class. So there are
// two phases.
//  1. Sifting reads the rows of each chunk as plain numbers, and keeps the chunks in which some
//     number may mean a target.
//  2. The sources that may lie in those chunks are then read row by row. So are the class objects,
//     which lie in no chunk.
// The invariant is that sifting may keep too many chunks, as when an array's length equals a
// target's id, and never too few.

#include "analyzers/heap/edges_between.h"

#include <algorithm>

#include "support/parallel.h"

namespace leakloop::heap {
namespace {

// The numbers that mean a target when they stand in a row.
class WantedNumbers {
 public:
  WantedNumbers(const Graph& graph, const Bitmap& targets)
      : limit_(std::max(graph.node_limit(), graph.classes().size())), numbers_(limit_) {
    targets.for_each([&](NodeId node) { add(node); });
    // A row starts with the id of its class, which stands for an edge to the class's object.
    for (uint32_t index = 0; index < graph.classes().size(); ++index) {
      if (targets.test(graph.shape(ClassId{index}).class_object)) add(index);
    }
  }

  // The low halves rule out most groups of words, at about one instruction a word.
  bool any_in(std::span<const uint32_t> words) const {
    constexpr size_t kGroup = 16;
    for (; words.size() >= kGroup; words = words.subspan(kGroup)) {
      uint8_t may_hold = 0;
#pragma GCC unroll 16
      for (size_t index = 0; index < kGroup; ++index)
        may_hold |= low_halves_[static_cast<uint16_t>(words[index])];
      if (may_hold != 0 && surely_any_in(words.first(kGroup))) return true;
    }
    return surely_any_in(words);
  }

 private:
  void add(uint32_t number) {
    numbers_.set(number);
    low_halves_[static_cast<uint16_t>(number)] = 1;
  }

  bool surely_any_in(std::span<const uint32_t> words) const {
    return std::ranges::any_of(words,
                               [&](uint32_t word) { return word < limit_ && numbers_.test(word); });
  }

  size_t limit_;
  Bitmap numbers_;
  std::vector<uint8_t> low_halves_ = std::vector<uint8_t>(size_t{UINT16_MAX} + 1);
};

// The nodes around each chunk in which a source may refer to a target, by their first node.
std::vector<NodeRange> kept_ranges(const Graph& graph, const Bitmap& sources,
                                   const Bitmap& targets) {
  constexpr size_t kChunksPerTask = 256;
  const WantedNumbers wanted(graph, targets);
  std::vector<NodeRange> kept(graph.chunk_count());
  parallel_for_pieces(kept.size(), kChunksPerTask, [&](size_t, size_t begin, size_t end) {
    for (size_t chunk = begin; chunk < end; ++chunk) {
      const NodeRange nodes = graph.nodes_around_chunk(chunk);
      if (sources.any_near(nodes.begin, nodes.end) && wanted.any_in(graph.rows_of_chunk(chunk)))
        kept[chunk] = nodes;
    }
  });
  std::erase_if(kept, [](NodeRange nodes) { return nodes.begin == nodes.end; });
  std::ranges::sort(kept, {}, &NodeRange::begin);
  return kept;
}

// The sources that may refer to a target.
Bitmap sift(const Graph& graph, const Bitmap& sources, const Bitmap& targets) {
  const std::vector<NodeRange> kept = kept_ranges(graph, sources, targets);
  Bitmap sifted(graph.node_limit());
  // The ranges overlap if the collector dumps out of order, so no node is set a second time.
  NodeId done = kNull;
  for (const NodeRange nodes : kept) {
    sifted.set_range(std::max(done, nodes.begin), nodes.end);
    done = std::max(done, nodes.end);
  }
  for (uint32_t index = 0; index < graph.classes().size(); ++index)
    sifted.set(graph.shape(ClassId{index}).class_object);
  sifted.keep_only(sources);
  return sifted;
}

}  // namespace

std::vector<Edge> edges_between(const Graph& graph, const Bitmap& sources, const Bitmap& targets) {
  constexpr size_t kPieceSize = 16384;
  // Sifting reads whole chunks, which does not pay for a few sources.
  constexpr size_t kMostNodesForEachSource = 16;
  const bool are_few = sources.count() * kMostNodesForEachSource < graph.node_limit();
  const Bitmap sifted = are_few ? sources : sift(graph, sources, targets);

  std::vector<std::vector<Edge>> pieces(piece_count(graph.node_limit(), kPieceSize));
  parallel_for_pieces(graph.node_limit(), kPieceSize, [&](size_t piece, size_t begin, size_t end) {
    sifted.for_each(begin, end, [&](NodeId node) {
      graph.for_each_strong(node, [&](NodeId target) {
        if (targets.test(target) && target != kNull) pieces[piece].push_back({node, target});
      });
    });
  });
  std::vector<Edge> edges;
  for (const std::vector<Edge>& piece : pieces)
    edges.insert(edges.end(), piece.begin(), piece.end());
  return edges;
}

}  // namespace leakloop::heap
