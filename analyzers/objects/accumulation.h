#pragma once

// Finds where the bytes of a single dump accumulate.
//
// Holders lie inside one another: a map of beans has a cache, whose entries have lists. Each of
// them leads to the same bytes, so one must stand for all. That is the outermost, unless those
// inside it take over most of its bytes. It is then only a passage to them.

#include <span>
#include <vector>

#include "analyzers/limits/inquiry.h"
#include "analyzers/objects/stocktaking.h"

namespace leakloop::objects {

// So many holders or entries may be a fixed set, such as the tenants of a service.
constexpr int64_t kFew = 25;

struct Accumulation {
  const Stock* stock = nullptr;
  Limit limit;                    // It is stated only if the holder has kept to it.
  const Stock* inner = nullptr;   // One in its entries that has most of their bytes, and may grow.
  const Stock* sharer = nullptr;  // Another that has half of its entries or more.
};

// None of them lies inside another. The largest comes first.
std::vector<Accumulation> accumulations_in(LiveHeap& heap, const Stocktaking& stocktaking,
                                           limits::Inquiry& inquiry);

}  // namespace leakloop::objects
