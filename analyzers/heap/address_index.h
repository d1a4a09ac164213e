#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "analyzers/heap/ids.h"
#include "analyzers/hprof/catalog.h"
#include "support/flat_array.h"

namespace leakloop::heap {

// Turns addresses into dense ids: a bitmap over the regions in use, with a rank for each word.
class AddressIndex {
  struct Word {
    uint32_t bits;
    uint32_t rank;  // Bits set in all words before this one.
  };

 public:
  // An address's bit, as found by the first half of a look-up.
  using Position = uint64_t;

  AddressIndex() = default;

  // `catalog` must outlive the index.
  explicit AddressIndex(const hprof::Catalog& catalog);

  // Adds addresses for one thread. Neighbours share a word, so they share one atomic update.
  class Writer {
   public:
    explicit Writer(AddressIndex& index) : index_(index) {}

    void add(hprof::Address address, size_t record_offset) {
      const Position position = index_.locate(address);
      if (position / 32 != word_ || (bits_ & bit_of(position)) != 0) flush();
      word_ = position / 32;
      bits_ |= bit_of(position);
      offset_ = record_offset;
    }

    // Throws Damage if an address was added before.
    void flush();

   private:
    AddressIndex& index_;
    size_t word_ = 0;
    uint32_t bits_ = 0;
    size_t offset_ = 0;
  };

  // Numbers the addresses, once all are added. Returns how many there are.
  size_t finish();

  // kNull for null, and for an address at which no record starts.
  NodeId find(hprof::Address address) const { return node_at(locate(address)); }

  // The reverse, by a binary search. The node must exist.
  hprof::Address address_of(NodeId node) const;

  // The halves of find(), so that the memory between them can be prefetched.
  Position locate(hprof::Address address) const {
    const hprof::Address region = address >> hprof::kRegionBits;
    if (address == 0 || (address & ((1U << alignment_bits_) - 1)) != 0) return kNowhere;
    for (size_t slot = hash(region);; slot = (slot + 1) & (regions_.size() - 1)) {
      if (regions_[slot].first_bit == kNowhere) return kNowhere;
      if (regions_[slot].number != region) continue;
      return regions_[slot].first_bit +
             ((address & ((1U << hprof::kRegionBits) - 1)) >> alignment_bits_);
    }
  }

  [[gnu::always_inline]] void prefetch(Position position) const { words_.prefetch(position / 32); }

  NodeId node_at(Position position) const {
    const Word word = words_[position / 32];
    const auto below = static_cast<uint32_t>(std::popcount(word.bits & (bit_of(position) - 1)));
    return (word.bits & bit_of(position)) != 0 ? word.rank + below + 1 : kNull;
  }

 private:
  static constexpr Position kNowhere = 0;  // The first word stays empty.
  static constexpr Position kFirstPosition = 32;

  struct Region {
    hprof::Address number = 0;
    Position first_bit = kNowhere;
  };

  static uint32_t bit_of(Position position) { return 1U << (position % 32); }
  size_t hash(hprof::Address region) const { return hprof::scatter(region) >> hash_shift_; }

  std::vector<Region> regions_;                     // An open-addressed table.
  std::span<const hprof::Address> region_numbers_;  // In the order of their bits.
  unsigned hash_shift_ = 0;
  unsigned alignment_bits_ = 0;
  FlatArray<Word> words_;
};

}  // namespace leakloop::heap
