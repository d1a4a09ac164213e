#include "analyzers/objects/stock_limits.h"

#include <algorithm>

#include "analyzers/objects/blame.h"
#include "analyzers/objects/single_objects.h"
#include "analyzers/objects/thread_stocks.h"
#include "analyzers/pins/limit_search.h"

namespace leakloop::objects {
namespace {

using namespace heap;

// The collections and threads before the route are left out. The holder's owner has been seen to
// last, so their limits say nothing of it.
size_t first_hop_to_ask_about(LiveHeap& heap, const pins::Trail& to_head) {
  size_t first = start_of_route(heap, to_head);
  if (first == to_head.hops.size()) return 0;
  while (first > 0 && heap.graph.class_at(to_head.hops[first].edge.from) == kNoClass &&
         to_head.hops[first - 1].link->rank >= pins::Link::Rank::kGenerated)
    --first;
  return first;
}

limits::Question question_about(LiveHeap& heap, const Holder& holder) {
  const SingleObjects leftovers;
  const size_t first = first_hop_to_ask_about(heap, heap.trails.trail_to(holder.head));
  std::vector<pins::Diagnosis> diagnoses;
  std::vector<const pins::Diagnosis*> all;
  diagnoses.reserve(holder.sample.size());
  for (const Edge& entry : holder.sample) {
    pins::Trail trail = heap.trails.trails_over(entry).front();
    const size_t telling = std::min(first, trail.hops.size());
    all.push_back(&diagnoses.emplace_back(pins::Diagnosis{.leftover = leftovers.at(entry.to),
                                                          .trail = std::move(trail),
                                                          .first_telling_hop = telling}));
  }
  limits::Question question = pins::question_about(heap.graph, heap.search, leftovers, all);
  question.is_of_plain_objects = true;
  return question;
}

Limit limit_of_holder(LiveHeap& heap, limits::Inquiry& inquiry, const Holder& holder) {
  if (holder.is_chain) return {};
  Limit limit = inquiry.answer(question_about(heap, holder));
  if (limit.size == 0) limit.size = holder.entries;
  return limit;
}

}  // namespace

Limit::Filling filling_of(LiveHeap& heap, limits::Inquiry& inquiry, const Stock& stock) {
  const Holder& holder = stock.fullest.front();
  return holder.is_chain ? Limit::Filling::kUnknown
                         : inquiry.filling_of(question_about(heap, holder));
}

Limit limit_of(LiveHeap& heap, limits::Inquiry& inquiry, const Stock& stock, const Tally& before) {
  const Tally& now = stock.tally;
  if (stock.unit == Pile::Unit::kThreads) return limit_of_threads(heap, stock, before);
  const bool fullest_took_all = now.largest - before.largest >= now.entries - before.entries;
  Limit of_fullest = limit_of_holder(heap, inquiry, stock.fullest.front());
  if (fullest_took_all || !of_fullest.is_stated()) return of_fullest;
  for (const Holder& holder : std::span(stock.fullest).subspan(1)) {
    if (holder.entries < 2) break;
    if (Limit limit = limit_of_holder(heap, inquiry, holder); !limit.is_stated()) return limit;
  }
  return of_fullest;
}

}  // namespace leakloop::objects
