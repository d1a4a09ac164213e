#include "analyzers/heap/address_index.h"

#include <algorithm>

namespace leakloop::heap {

AddressIndex::AddressIndex(const hprof::Catalog& catalog)
    : regions_(std::bit_ceil(2 * catalog.regions.size() + 2)),
      region_numbers_(catalog.regions),
      hash_shift_(64 - static_cast<unsigned>(std::countr_zero(regions_.size()))),
      alignment_bits_(static_cast<unsigned>(std::min(3, std::countr_zero(catalog.address_bits)))) {
  const size_t bits_per_region = size_t{1} << (hprof::kRegionBits - alignment_bits_);
  // A real heap's index is a thirtieth of its size. Random ids would make it far larger.
  constexpr size_t kAlwaysAllowedBytes = size_t{1} << 30;
  const size_t heap_bytes = catalog.chunks.empty() ? 0 : catalog.chunks.back().offset();
  if (catalog.regions.size() * bits_per_region / 4 > kAlwaysAllowedBytes + heap_bytes) {
    throw hprof::Damage(catalog.chunks.front().offset(), "object ids are scattered as in no heap");
  }
  Position next_bit = kFirstPosition;
  for (const hprof::Address number : catalog.regions) {
    size_t slot = hash(number);
    while (regions_[slot].first_bit != kNowhere) slot = (slot + 1) & (regions_.size() - 1);
    regions_[slot] = {number, next_bit};
    next_bit += bits_per_region;
  }
  words_ = FlatArray<Word>(next_bit / 32);
}

void AddressIndex::Writer::flush() {
  if (bits_ == 0) return;
  if (word_ == 0) throw hprof::Damage(offset_, "an object has the id 0");
  const std::atomic_ref word(index_.words_[word_].bits);
  if ((word.fetch_or(bits_, std::memory_order_relaxed) & bits_) != 0) {
    throw hprof::Damage(offset_, "two objects have the same id");
  }
  bits_ = 0;
}

hprof::Address AddressIndex::address_of(NodeId node) const {
  const Word& word = *std::prev(std::ranges::lower_bound(words_.span(), node, {}, &Word::rank));
  uint32_t bits = word.bits;
  for (NodeId lower = word.rank + 1; lower < node; ++lower) bits &= bits - 1;
  const auto position =
      static_cast<Position>((&word - words_.data()) * 32 + std::countr_zero(bits));
  // What the address would be if the regions lay side by side from zero on.
  const hprof::Address packed = (position - kFirstPosition) << alignment_bits_;
  return region_numbers_[packed >> hprof::kRegionBits] << hprof::kRegionBits |
         (packed & ((1U << hprof::kRegionBits) - 1));
}

size_t AddressIndex::finish() {
  uint32_t rank = 0;
  for (Word& word : words_.span()) {
    word.rank = rank;
    rank += static_cast<uint32_t>(std::popcount(word.bits));
  }
  return rank;
}

}  // namespace leakloop::heap
