#pragma once

// Threads hold themselves. Those of one kind count as the entries of one holder.

#include <vector>

#include "analyzers/objects/stocktaking.h"

namespace leakloop::objects {

std::vector<Stock> stocks_of_threads(const LiveHeap& heap);

// The most threads that the pools of this stock will start; unknown if they have no such limit.
Limit limit_of_pools(const LiveHeap& heap, const Stock& threads);

}  // namespace leakloop::objects
