#include "analyzers/objects/stocktaking.h"

#include <algorithm>
#include <utility>

#include "analyzers/heap/names.h"
#include "analyzers/objects/entries.h"

namespace leakloop::objects {
namespace {

using namespace heap;
using pins::Link;

constexpr size_t kMostInSample = 64;
constexpr size_t kMostFullest = 8;

// Most arrays are those of short strings, which need not be read.
constexpr int64_t kLeastBytesOfABuffer = 256;

// A path that takes some fields a second time may only lead to an object of the same kind as an
// earlier one. From the third time on it is a chain; but inside a collection's element, which may
// be a small tree, it must be longer than such a tree is deep.
constexpr uint32_t kLapsOfAChain = 2;
constexpr uint32_t kLapsBeyondATree = 8;

// Walks down the paths of a heap, depth first. Each object that a route ends at is a holder, and is
// open while the walk is below it.
class Walk {
 public:
  Walk(LiveHeap& heap, Arrays arrays)
      : heap_(heap),
        arrays_(arrays),
        graph_(heap.graph),
        seen_(graph_.node_limit()),
        at_class_(places_.start_named("class")),
        at_loader_(places_.start_named("loader")) {}

  Stocktaking run() {
    for (const auto& [node, origin] : heap_.starts) {
      steps_.push_back({node, kNoHolder, start_for(*origin), Arrival::kOpens});
      while (!steps_.empty()) {
        const Step step = steps_.back();
        steps_.pop_back();
        prefetch_next_steps();
        take(step);
      }
    }
    while (!open_.empty()) close_holder();
    for (auto& [route, stock] : stocks_) {
      if (stock.tally.entries > 0) result_.stocks.push_back(std::move(stock));
    }
    return std::move(result_);
  }

 private:
  static constexpr uint32_t kNoHolder = UINT32_MAX;

  enum class Arrival : uint8_t { kStays, kOpens, kLaps };

  struct Step {
    NodeId node = kNull;
    uint32_t holder = kNoHolder;  // The open one that it comes from.
    Places::Id place = 0;
    Arrival arrival = Arrival::kStays;
  };

  struct Open {
    NodeId head = kNull;
    Places::Id place = 0;
    uint32_t outer = kNoHolder;  // The open holder at the place before its own.
    uint32_t lap = 0;
    uint32_t sample_begin = 0;
    uint32_t sample_stride = 1;
    uint32_t elements = 0;
    uint32_t links = 0;  // Between objects of one class.
    uint32_t laps = 0;
    uint32_t long_laps = 0;
    NodeId in_chain = kNull;
    int64_t filled_bytes = 0;
    int64_t array_bytes = 0;
    int64_t bytes_before = 0;
  };

  Places::Id start_for(const Origin& origin) {
    if (origin.frame != nullptr)
      return places_.start_named(without_generated_numbers(origin.frame->method));
    return places_.start_named(origin.kind == Origin::Kind::kThread ? "thread" : "root");
  }

  // The elements of a long array lie all over the heap, and each is soon done with.
  void prefetch_next_steps() const {
    constexpr size_t kAhead = 4;
    if (steps_.size() < 2 * kAhead) return;
    graph_.prefetch_start(steps_[steps_.size() - 2 * kAhead].node);
    graph_.prefetch_row(steps_[steps_.size() - kAhead].node);
  }

  void take(Step step) {
    while (open_.size() > static_cast<uint32_t>(step.holder + 1)) close_holder();
    const Shape& shape = graph_.shape_of(step.node);
    if (shape.kind == Kind::kClassObject || shape.kind == Kind::kLoader) {
      step = {step.node, kNoHolder, shape.kind == Kind::kLoader ? at_loader_ : at_class_,
              Arrival::kOpens};
    }
    if (step.arrival != Arrival::kStays) open_holder(step);
    const auto size = static_cast<int64_t>(graph_.shallow_size(step.node));
    result_.bytes += size;
    if (shape.kind == Kind::kPrimitiveArray) {
      if (size >= kLeastBytesOfABuffer)
        open_.back().filled_bytes +=
            arrays_ == Arrays::kWhole ? size : filled_bytes_of(graph_, step.node);
      open_.back().array_bytes += size;
    } else if (shape.kind == Kind::kObjectArray) {
      go_to_elements(step.node);
    } else {
      go_over_fields(step.node, shape);
    }
    if (claim({step.node, shape.class_object})) stay(shape.class_object);
  }

  // Whether the path to the edge's end goes over it. That is so only once.
  bool claim(Edge edge) {
    if (edge.to == kNull || heap_.search.parent(edge.to) != edge.from || seen_.test(edge.to) ||
        !heap_.nodes.test(edge.to))
      return false;
    seen_.set(edge.to);
    return true;
  }

  uint32_t innermost() const { return static_cast<uint32_t>(open_.size() - 1); }
  void stay(NodeId node) { steps_.push_back({node, innermost()}); }

  void move(NodeId node, Places::Id from, const Link& link, bool starts_route) {
    const auto [place, closes_loop] = places_.follow(from, link, starts_route);
    steps_.push_back({node, innermost(), place, closes_loop ? Arrival::kLaps : Arrival::kOpens});
  }

  // A collection inside a collection is a holder of its own.
  void go_to_element(Edge edge, const Link& link) {
    const Layout& layout = heap_.layouts.of(edge.to);
    if (!layout.is_node()) count(edge, &Open::elements);
    if (!claim(edge)) return;
    layout.is_collection ? move(edge.to, open_.back().place, link, false) : stay(edge.to);
  }

  void go_to_elements(NodeId array) {
    const std::span<const NodeId> elements = graph_.slots(array);
    for (size_t index = 0; index < elements.size(); ++index) {
      graph_.prefetch_ahead(elements, index);
      if (index + Graph::kLookAhead < elements.size())
        heap_.search.prefetch_parent(elements[index + Graph::kLookAhead]);
      if (elements[index] != kNull) go_to_element({array, elements[index]}, element_);
    }
  }

  void go_over_fields(NodeId node, const Shape& shape) {
    const Layout& layout = heap_.layouts.of(node);
    const std::span<const NodeId> targets = graph_.slots(node);
    for (const NodeId target : targets.first(std::min(targets.size(), Graph::kLookAhead))) {
      graph_.prefetch_soon(target);
      heap_.search.prefetch_parent(target);
    }
    for (uint32_t slot = 0; slot < targets.size(); ++slot) {
      const Edge edge{node, targets[slot]};
      if (slot == layout.value_slot && edge.to == kNull && layout.key_slot != kNoSlot &&
          targets[layout.key_slot] != kNull)
        count({node, targets[layout.key_slot]}, &Open::elements);
      if (edge.to == kNull || slot == shape.referent_slot) continue;
      if (slot == layout.value_slot) {
        go_to_element(edge, element_);
      } else if (claim(edge)) {
        go_over(edge, heap_.layouts.link_at(node, slot), shape.kind == Kind::kClassObject);
      }
    }
  }

  void go_over(Edge edge, const Link& link, bool is_static) {
    const Places::Id place = open_.back().place;
    if (!is_static && is_inside(link)) return stay(edge.to);
    if (!is_static && graph_.class_of(edge.from) == graph_.class_of(edge.to)) {
      count(edge, &Open::links);
      return stay(edge.to);
    }
    const bool is_thread_local =
        link.mechanism != nullptr && link.mechanism->cause == Cause::kThreadLocal;
    const Link* field = is_thread_local ? field_of_thread_local(heap_, edge.from) : nullptr;
    if (field != nullptr) return move(edge.to, place, *field, false);
    // Two objects of one class in two static fields are told apart by those.
    const bool follows_field = open_.back().head == edge.from;
    const bool follows_static =
        !is_static && follows_field && graph_.class_at(heap_.search.parent(edge.from)) != kNoClass;
    move(edge.to, place, link,
         !follows_static && heap_.layouts.starts_route(edge, link, follows_field));
  }

  bool counts(Edge edge, const Open& holder) {
    const Membership membership = memberships_.of(edge, holder.head);
    result_.shadows += membership == Membership::kShadow ? 1 : 0;
    return membership == Membership::kEntry;
  }

  // A full sample drops every second edge, but keeps the first two: they are quickest to reach.
  void count(Edge edge, uint32_t Open::* counter) {
    Open& holder = open_.back();
    if (!counts(edge, holder)) return;
    const uint32_t index = holder.elements + holder.links;
    ++(holder.*counter);
    if (index % holder.sample_stride != 0) return;
    if (sample_.size() - holder.sample_begin == kMostInSample) {
      const std::span<Edge> own = std::span(sample_).subspan(holder.sample_begin);
      for (size_t kept = 2; kept < own.size() / 2; ++kept) own[kept] = own[2 * kept];
      sample_.resize(sample_.size() - own.size() / 2);
      holder.sample_stride *= 2;
    }
    sample_.push_back(edge);
  }

  // A lap is an entry of the holder at which its loop was entered.
  void open_holder(const Step& step) {
    Open holder{.head = step.node,
                .place = step.place,
                .outer = step.holder,
                .sample_begin = static_cast<uint32_t>(sample_.size()),
                .bytes_before = result_.bytes};
    if (step.arrival == Arrival::kLaps) {
      uint32_t earlier = step.holder;
      while (open_[earlier].place != step.place) earlier = open_[earlier].outer;
      holder.outer = open_[earlier].outer;
      holder.lap = open_[earlier].lap + 1;
      if (holder.lap >= kLapsOfAChain &&
          counts({heap_.search.parent(step.node), step.node}, open_[holder.outer])) {
        Open& start = open_[holder.outer];
        if (start.laps++ == 0) start.in_chain = step.node;
        start.long_laps += holder.lap >= kLapsBeyondATree ? 1 : 0;
      }
    }
    open_.push_back(holder);
  }

  void close_holder() {
    const Open open = open_.back();
    open_.pop_back();
    const int64_t direct = int64_t{open.elements} + open.links;
    const int64_t objects = direct + (direct > 0 ? open.long_laps : open.laps);
    const int64_t entries = objects > 0 ? objects : open.filled_bytes;
    const bool may_hold = entries > 0 || heap_.layouts.of(open.head).is_collection;
    if (may_hold && !places_.is_of_the_jvm(open.place)) add_to_stock(open, entries, objects == 0);
    sample_.resize(open.sample_begin);
  }

  void add_to_stock(const Open& open, int64_t entries, bool is_of_bytes) {
    Stock& stock = stocks_[places_.route_at(open.place)];
    Tally& tally = stock.tally;
    tally.route = places_.route_at(open.place);
    ++tally.holders;
    if (entries == 0) return;
    tally.entries += entries;
    tally.containers += is_of_bytes ? open.array_bytes : 0;
    if (entries > tally.largest)
      stock.unit = is_of_bytes ? Pile::Unit::kBytes : Pile::Unit::kEntries;
    tally.largest = std::max(tally.largest, entries);
    stock.bytes += open.lap == 0 ? result_.bytes - open.bytes_before : 0;
    stock.heads.push_back(open.head);

    std::vector<Holder>& fullest = stock.fullest;
    if (fullest.size() == kMostFullest && entries <= fullest.back().entries) return;
    Holder holder{open.head,
                  entries,
                  !is_of_bytes && 2 * int64_t{open.elements} < entries,
                  {sample_.begin() + open.sample_begin, sample_.end()}};
    if (holder.sample.empty() && open.in_chain != kNull)
      holder.sample.push_back({heap_.search.parent(open.in_chain), open.in_chain});
    fullest.insert(std::ranges::upper_bound(fullest, entries, std::greater(), &Holder::entries),
                   std::move(holder));
    fullest.resize(std::min(fullest.size(), kMostFullest));
  }

  LiveHeap& heap_;
  Arrays arrays_;
  const Graph& graph_;
  const Link element_{.name = "[element]", .rank = Link::Rank::kInternal};
  Memberships memberships_{heap_};
  Bitmap seen_;
  Places places_;
  Places::Id at_class_;
  Places::Id at_loader_;

  std::vector<Step> steps_;
  std::vector<Open> open_;
  std::vector<Edge> sample_;  // Those of the open holders, one after the other.
  boost::unordered_flat_map<RouteName, Stock> stocks_;
  Stocktaking result_;
};

}  // namespace

Stocktaking take_stock(LiveHeap& heap, Arrays arrays) { return Walk(heap, arrays).run(); }

const Link* field_of_thread_local(LiveHeap& heap, NodeId entry) {
  const NodeId key = heap.graph.referent(entry);
  const NodeId owner = key != kNull && heap.nodes.test(key) ? heap.search.parent(key) : kNull;
  return owner == kNull ? nullptr : &heap.trails.link_of({owner, key});
}

}  // namespace leakloop::objects
