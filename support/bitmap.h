#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace leakloop {

class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(size_t size) : words_((size + 63) / 64) {}

  bool empty() const { return words_.empty(); }
  bool test(size_t index) const { return ((words_[index / 64] >> (index % 64)) & 1U) != 0; }
  void set(size_t index) { words_[index / 64] |= uint64_t{1} << (index % 64); }
  void reset(size_t index) { words_[index / 64] &= ~(uint64_t{1} << (index % 64)); }
  [[gnu::always_inline]] void prefetch(size_t index) const {
    __builtin_prefetch(&words_[index / 64]);
  }

  // Of all the threads that set one bit in this way, exactly one gets true.
  bool set_if_first(size_t index) {
    const std::atomic_ref word(words_[index / 64]);
    const uint64_t bit = uint64_t{1} << (index % 64);
    return (word.load(std::memory_order_relaxed) & bit) == 0 &&
           (word.fetch_or(bit, std::memory_order_relaxed) & bit) == 0;
  }

  void clear() { std::ranges::fill(words_, 0); }

  void set_range(size_t begin, size_t end) {
    for (; begin < end && begin % 64 != 0; ++begin) set(begin);
    for (; begin + 64 <= end; begin += 64) words_[begin / 64] = ~uint64_t{0};
    for (; begin < end; ++begin) set(begin);
  }

  size_t count() const {
    size_t count = 0;
    for (const uint64_t word : words_) count += static_cast<size_t>(std::popcount(word));
    return count;
  }

  void add(const Bitmap& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
  }

  void keep_only(const Bitmap& other) {
    for (size_t word = 0; word < words_.size(); ++word) words_[word] &= other.words_[word];
  }

  Bitmap without(const Bitmap& other) const {
    Bitmap rest = *this;
    for (size_t word = 0; word < words_.size(); ++word) rest.words_[word] &= ~other.words_[word];
    return rest;
  }

  // May also be true for a bit just outside the range, since it looks at whole words.
  bool any_near(size_t begin, size_t end) const {
    for (size_t word = begin / 64; word * 64 < end; ++word) {
      if (words_[word] != 0) return true;
    }
    return false;
  }

  // Visits the set bits in rising order. `begin` is a multiple of 64, as is `end` unless it is
  // the size.
  template <class Visit>
  void for_each(size_t begin, size_t end, Visit visit) const {
    for (size_t word = begin / 64; word * 64 < end; ++word) {
      for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
        visit(static_cast<uint32_t>(word * 64 + static_cast<size_t>(std::countr_zero(bits))));
      }
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for_each(0, words_.size() * 64, visit);
  }

 private:
  std::vector<uint64_t> words_;
};

}  // namespace leakloop
