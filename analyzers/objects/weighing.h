#pragma once

#include <span>
#include <vector>

#include "analyzers/objects/stocktaking.h"

namespace leakloop::objects {

// What each stock holds that nothing but these stocks does. An object that several of them hold
// counts for the first.
std::vector<Cost<int64_t>> weigh(const LiveHeap& heap, std::span<const Stock* const> stocks);

}  // namespace leakloop::objects
