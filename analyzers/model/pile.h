#pragma once

// What a dump shows of plain objects. They have no lives that are cheap to follow, so their holders
// are counted instead, and compared from dump to dump.

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace leakloop {

// What the holders at the end of one route have in one dump.
struct Tally {
  int64_t route = 0;  // A hash of its fields.
  int64_t entries = 0;
  int64_t holders = 0;
  int64_t largest = 0;  // The entries of the fullest holder.
  // The bytes of its arrays, for a route whose entries are bytes; and for threads, their pools.
  int64_t containers = 0;
};

// An empty one if the route has none. The tallies are sorted by route.
Tally tally_of(int64_t route, std::span<const Tally> tallies);

// Whether the route gained entries in holders that it already had. Entries that only come with new
// holders belong to whatever keeps those.
bool accumulates(const Tally& before, const Tally& now);

// What objects take up, in the heap and outside it.
template <class Number>
struct Cost {
  Number heap_bytes = 0;
  Number direct_bytes = 0;  // Of direct buffers.
  Number threads = 0;
  Number descriptors = 0;

  Number bytes() const { return heap_bytes + direct_bytes; }
};

// The objects that a pin holds.
struct Pile {
  enum class Unit : uint8_t { kEntries, kBytes, kThreads };

  // All that its entries lead to, though other holders may keep some of that too.
  struct Bulk {
    int64_t bytes = 0;
    double share = 0;     // Of the heap in use.
    int64_t holders = 0;  // At the end of its route.
  };

  int64_t route = 0;
  Unit unit = Unit::kEntries;
  int64_t count = 0;
  Cost<int64_t> cost;        // Of what it alone holds.
  std::optional<Bulk> bulk;  // Only in a dump that stands alone.

  // No single dump can tell the rest.
  double per_iteration = 0;
  Cost<double> cost_per_iteration;
  std::optional<int> fills_heap_at;  // An iteration.
};

std::string_view name_of(Pile::Unit unit);
std::optional<Pile::Unit> pile_unit_named(std::string_view name);

}  // namespace leakloop
