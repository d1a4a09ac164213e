#pragma once

// Containers for the tables of a dump, which grow to tens of megabytes. They ask for huge pages,
// since the faults for small ones would take longer than filling the tables does.

#include <memory>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "support/flat_array.h"

namespace leakloop {

template <class T>
struct HugePageAllocator {
  using value_type = T;

  HugePageAllocator() = default;
  template <class Other>
  explicit HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) {
    T* memory = std::allocator<T>().allocate(count);
    ask_for_huge_pages(memory, count * sizeof(T));
    return memory;
  }
  void deallocate(T* memory, size_t count) { std::allocator<T>().deallocate(memory, count); }

  bool operator==(const HugePageAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, HugePageAllocator<T>>;

template <class Key, class Value>
using LargeMap = boost::unordered_flat_map<Key, Value, boost::hash<Key>, std::equal_to<Key>,
                                           HugePageAllocator<std::pair<const Key, Value>>>;

}  // namespace leakloop
