#pragma once

#include "analyzers/limits/inquiry.h"
#include "analyzers/objects/stocktaking.h"

namespace leakloop::objects {

// Asks the holders that may have taken the stock's gain. It has a limit only if each of them does.
Limit limit_of(LiveHeap& heap, limits::Inquiry& inquiry, const Stock& stock, const Tally& before);

Limit::Filling filling_of(LiveHeap& heap, limits::Inquiry& inquiry, const Stock& stock);

}  // namespace leakloop::objects
