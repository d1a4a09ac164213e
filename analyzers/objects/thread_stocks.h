#pragma once

// Threads hold themselves. Those of one kind count as the entries of one holder.

#include <vector>

#include "analyzers/objects/stocktaking.h"

namespace leakloop::objects {

// Equal for the threads that one line of code may have started.
std::string kind_of(const LiveHeap& heap, const heap::Thread& thread);

// Of threads that are all of this kind, the oldest first.
Stock stock_of_threads(const LiveHeap& heap, const std::string& kind,
                       std::vector<heap::NodeId> threads);

std::vector<Stock> stocks_of_threads(const LiveHeap& heap);

// The time after which their pools end idle threads; or, if there are no more pools than `before`,
// the most threads that those will start.
Limit limit_of_threads(const LiveHeap& heap, const Stock& threads, const Tally& before);

}  // namespace leakloop::objects
