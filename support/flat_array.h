#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "support/file.h"

namespace leakloop {

// For the whole process: how much anonymous memory flat arrays may take together. The ones
// beyond it are backed by scratch files. The default is half of the machine's memory.
void set_memory_budget(size_t bytes);

// Only the huge pages that lie wholly inside the range are concerned.
void ask_for_huge_pages(void* memory, size_t bytes);

// Zeroed memory that is charged to the budget, or backed by a file.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t bytes);
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(mapping_, other.mapping_);
    std::swap(charged_, other.charged_);
    return *this;
  }
  ~Pages();

  void* data() const { return mapping_.data(); }

  // Takes the page faults now, on all threads.
  void populate();

 private:
  Mapping mapping_;
  size_t charged_ = 0;
};

// A zeroed array that cannot grow, for data that has an entry for each object of a heap.
template <class T>
class FlatArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  FlatArray() = default;
  explicit FlatArray(size_t size) : pages_(size * sizeof(T)), size_(size) {}
  FlatArray(FlatArray&& other) noexcept { *this = std::move(other); }
  FlatArray& operator=(FlatArray&& other) noexcept {
    std::swap(pages_, other.pages_);
    std::swap(size_, other.size_);
    return *this;
  }

  // For an array that one thread will fill. In a virtual machine, the first write to a page can
  // cost more than all that follow.
  static FlatArray populated(size_t size) {
    FlatArray array(size);
    array.pages_.populate();
    return array;
  }

  // For an array that was made as large as it might need to be.
  void truncate(size_t size) { size_ = size; }

  size_t size() const { return size_; }
  T* data() { return static_cast<T*>(pages_.data()); }
  const T* data() const { return static_cast<const T*>(pages_.data()); }
  T& operator[](size_t index) { return data()[index]; }
  const T& operator[](size_t index) const { return data()[index]; }
  std::span<T> span() { return {data(), size()}; }
  std::span<const T> span() const { return {data(), size()}; }

  // GCC drops calls to a function that only prefetches, unless it has inlined them first.
  [[gnu::always_inline]] void prefetch(size_t index) const { __builtin_prefetch(data() + index); }

 private:
  Pages pages_;
  size_t size_ = 0;
};

}  // namespace leakloop
