#pragma once

// Counts the entries of every holder of a heap, route by route.

#include <vector>

#include "analyzers/model/pile.h"
#include "analyzers/objects/live_heap.h"
#include "analyzers/objects/routes.h"

namespace leakloop::objects {

// A collection, an array, or the first link of a chain.
struct Holder {
  heap::NodeId head = heap::kNull;
  int64_t entries = 0;
  bool is_chain = false;
  std::vector<heap::Edge> sample;  // To some of its entries, from all over it. None for bytes.
};

// The holders at the end of one route.
struct Stock {
  Tally tally;
  Pile::Unit unit = Pile::Unit::kEntries;
  int64_t bytes = 0;                // Roughly: of all that lies on paths through its holders.
  std::vector<heap::NodeId> heads;  // Of the holders that have entries; or the threads.
  std::vector<Holder> fullest;      // A few, the fullest first.
};

struct Stocktaking {
  std::vector<Stock> stocks;  // Those that have entries.
  int64_t bytes = 0;          // Of the whole live heap.
  int64_t shadows = 0;        // The entries that do not count, as they hold weakly or softly.
};

// How much of a large array of numbers counts: what has been written to it, or all of it.
enum class Arrays : uint8_t { kFilled, kWhole };

Stocktaking take_stock(LiveHeap& heap, Arrays arrays = Arrays::kFilled);

// The field that holds the ThreadLocal of an entry of a thread's map; null if there is none.
const pins::Link* field_of_thread_local(LiveHeap& heap, heap::NodeId entry);

}  // namespace leakloop::objects
