#include "analyzers/objects/examine.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/objects/blame.h"
#include "analyzers/objects/stock_limits.h"
#include "analyzers/objects/thread_stocks.h"
#include "analyzers/objects/weighing.h"

namespace leakloop::objects {
namespace {

// Those with the most entries are kept. A Gradle daemon has about half as many.
constexpr size_t kMostTallies = 50'000;

// The routes that gained the most bytes become pins, and the first of those get their lines.
constexpr size_t kMostPins = 100;
constexpr size_t kMostWithSites = 25;

// What the earlier dumps say of each route.
class Past {
 public:
  explicit Past(std::span<const DumpFindings> dumps) {
    for (const DumpFindings& dump : dumps) {
      if (!dump.objects) continue;
      last_ = &*dump.objects;
      for (const Pin& pin : dump.objects->pins) {
        if (pin.pile) pinned_.insert(pin.pile->route);
      }
    }
  }

  Tally tally_before(const Stock& stock) const {
    return tally_of(stock.tally.route, last_->tallies);
  }

  // Bytes that are written into a buffer of a fixed size take no more memory.
  bool has_grown(const Stock& stock) const {
    if (last_ == nullptr) return false;
    const Tally before = tally_before(stock);
    return accumulates(before, stock.tally) &&
           (stock.unit != Pile::Unit::kBytes || stock.tally.containers > before.containers ||
            pinned_.contains(before.route));
  }

  double bytes_gained_by(const Stock& stock) const {
    const auto entries = static_cast<double>(stock.tally.entries);
    return static_cast<double>(stock.bytes) *
           (1 - static_cast<double>(tally_before(stock).entries) / entries);
  }

 private:
  const ObjectFindings* last_ = nullptr;
  std::set<int64_t> pinned_;
};

// A trail would cut the inner of two nested collections, and a chain can be too long for any other
// way. So the hops are the plain ones if a holder is near.
template <class IsHead>
std::vector<pins::Hop> hops_to(LiveHeap& heap, heap::NodeId node, IsHead is_head) {
  constexpr size_t kMostNear = 8;
  std::vector<pins::Hop> hops;
  for (heap::NodeId to = node; hops.size() < kMostNear && heap.search.parent(to) != heap::kNull;
       to = heap.search.parent(to)) {
    const heap::Edge edge{heap.search.parent(to), to};
    hops.insert(hops.begin(), {edge, &heap.trails.link_of(edge)});
    if (is_head(to)) return hops;
  }
  return heap.trails.trail_to(node).hops;
}

// A holder's sample may miss the few entries that the witness saw, so those lead to their holders.
std::map<const Stock*, std::vector<pins::NewParts>> witnessed_parts(
    LiveHeap& heap, std::span<const Stock* const> stocks) {
  const std::vector<heap::NodeId> objects = pins::Testimony(heap.graph).objects();
  if (objects.empty()) return {};
  boost::unordered_flat_map<heap::NodeId, const Stock*> by_head;
  for (const Stock* stock : stocks) {
    if (stock->unit == Pile::Unit::kThreads) continue;
    for (const heap::NodeId head : stock->heads) by_head.emplace(head, stock);
  }
  std::map<const Stock*, std::vector<pins::NewParts>> parts;
  for (const heap::NodeId object : objects) {
    if (!heap.nodes.test(object)) continue;
    const std::vector<pins::Hop> hops = hops_to(
        heap, object, [&](heap::NodeId node) { return node != object && by_head.contains(node); });
    for (auto hop = hops.begin(); hop != hops.end(); ++hop) {
      if (const auto stock = by_head.find(hop->edge.to); stock != by_head.end())
        parts[stock->second].push_back(pins::new_parts_on(heap.graph, {hop, hops.end()}));
    }
  }
  return parts;
}

std::vector<Pin> pins_among(LiveHeap& heap, std::span<const Stock> stocks, const Past& past,
                            const classes::CodePlaces& places) {
  std::vector<const Stock*> grown;
  for (const Stock& stock : stocks) {
    if (past.has_grown(stock)) grown.push_back(&stock);
  }
  std::ranges::sort(grown, std::greater(), [&](const Stock* stock) {
    return std::pair(past.bytes_gained_by(*stock), stock->tally.route);
  });
  grown.resize(std::min(grown.size(), kMostPins));

  classes::LoadedClasses code(heap.graph, places);
  limits::Inquiry inquiry(heap.graph, heap.roots, code);
  auto witnessed = witnessed_parts(heap, grown);
  std::map<const Stock*, Pin> by_stock;
  for (const Stock* stock : grown) {
    const Tally before = past.tally_before(*stock);
    auto [pin, question] = blame(heap, *stock, before);
    pin.limit = limit_of(heap, inquiry, *stock, before);
    std::ranges::move(witnessed[stock], std::back_inserter(question.new_parts));
    if (by_stock.size() < kMostWithSites) explain_code(heap.graph, code, question, pin);
    by_stock.emplace(stock, std::move(pin));
  }

  // What a cache shares with a holder that has no limit stays for the sake of that one.
  std::ranges::stable_partition(
      grown, [&](const Stock* stock) { return !by_stock.at(stock).limit.is_stated(); });
  const std::vector<Cost<int64_t>> costs = weigh(heap, grown);
  std::vector<Pin> pins;
  for (const Stock* stock : grown) {
    const Pile pile{stock->tally.route, stock->unit, stock->tally.entries, costs[pins.size()]};
    pins.emplace_back(std::move(by_stock.at(stock))).pile = pile;
  }
  return pins;
}

}  // namespace

ObjectFindings examine(const heap::Graph& graph, std::span<const heap::LoaderId> old_loaders,
                       std::span<const DumpFindings> earlier, const classes::CodePlaces& code) {
  LiveHeap heap(graph, old_loaders);
  auto [stocks, bytes, shadows] = take_stock(heap);
  std::ranges::move(stocks_of_threads(heap), std::back_inserter(stocks));
  std::ranges::sort(stocks, std::greater(), [](const Stock& stock) {
    return std::pair(stock.tally.entries, stock.tally.route);
  });
  stocks.resize(std::min(stocks.size(), kMostTallies));

  ObjectFindings findings{.pins = pins_among(heap, stocks, Past(earlier), code),
                          .live_bytes = bytes,
                          .shadows = shadows};
  for (const Stock& stock : stocks) findings.tallies.push_back(stock.tally);
  std::ranges::sort(findings.tallies, {}, &Tally::route);
  return findings;
}

void trace_again(const heap::Graph& graph, std::span<const heap::LoaderId> old_loaders,
                 std::span<Pin* const> pins) {
  if (pins.empty()) return;
  LiveHeap heap(graph, old_loaders);
  for (const Stock& stock : take_stock(heap).stocks) {
    for (Pin* pin : pins) {
      if (!pin->pile || pin->pile->route != stock.tally.route) continue;
      Pin traced = blame(heap, stock, {}).pin;
      pin->root = std::move(traced.root);
      pin->path = std::move(traced.path);
    }
  }
}

}  // namespace leakloop::objects
