#include "analyzers/objects/accumulation.h"

#include <algorithm>
#include <map>
#include <optional>

#include "analyzers/objects/stock_limits.h"

namespace leakloop::objects {
namespace {

using namespace heap;

// A stock is looked at if it has a hundredth of the heap, and is among so many of the largest.
constexpr int64_t kSmallestShareIn = 100;
constexpr size_t kMostLookedAt = 100;

// Many a healthy object has a list of up to so many, which code adds to and takes from.
constexpr int64_t kHandful = 5;

class Nesting {
 public:
  Nesting(LiveHeap& heap, const Stocktaking& stocktaking, limits::Inquiry& inquiry)
      : heap_(heap),
        stocks_(stocktaking.stocks),
        inquiry_(inquiry),
        nearest_(heap.graph.node_limit()) {
    for (const Stock& stock : stocktaking.stocks) {
      if (stock.bytes * kSmallestShareIn >= stocktaking.bytes) levels_.push_back({&stock});
    }
    std::ranges::sort(levels_, std::greater(), [](const Level& level) {
      return std::pair(level.stock->bytes, level.stock->tally.route);
    });
    levels_.resize(std::min(levels_.size(), kMostLookedAt));
    link_levels();
  }

  std::vector<Accumulation> accumulations() {
    std::vector<Accumulation> found;
    for (Level& level : levels_) {
      if (!is_exposed(level) || is_passage(level)) continue;
      const auto growing = std::ranges::find_if(levels_, [&](Level& inner) {
        return 2 * bytes_inside(inner, level) > static_cast<double>(level.stock->bytes) &&
               mean_entries(inner) > kFew && may_grow(inner);
      });
      found.push_back({level.stock, limit_at(level),
                       growing == levels_.end() ? nullptr : growing->stock, sharer_of(level)});
    }
    return found;
  }

 private:
  // A level's place in `levels_`, counted from one.
  using Number = uint8_t;
  static constexpr Number kNoLevel = UINT8_MAX;

  struct Level {
    const Stock* stock = nullptr;
    // The share of its holders whose nearest outer level is that one. A class may well have
    // instances in a cache and in a leak.
    std::map<Number, double> shares;
    // These are worked out only when they are needed, as a limit takes long to read.
    std::optional<Limit> limit;
    std::optional<bool> is_passage;
    std::optional<bool> is_exposed;
  };

  Number number_of(const Level& level) const {
    return static_cast<Number>(&level - levels_.data() + 1);
  }

  // How many holders there would be, if each had as much as the fullest.
  static int64_t full_holders_of(const Level& level) {
    return level.stock->tally.entries / level.stock->tally.largest;
  }

  void link_levels() {
    constexpr size_t kMostInSample = 64;
    for (const Level& level : levels_) {
      for (const NodeId head : level.stock->heads) nearest_[head] = number_of(level);
    }
    for (Level& level : levels_) {
      const std::vector<NodeId>& heads = level.stock->heads;
      const size_t count = full_holders_of(level) <= 2 ? 1 : std::min(heads.size(), kMostInSample);
      for (size_t index = 0; index < count; ++index) {
        const NodeId head =
            count == 1 ? level.stock->fullest.front().head : heads[index * heads.size() / count];
        const Number outer = nearest_level_from(heap_.search.parent(head));
        if (outer != number_of(level)) level.shares[outer] += 1.0 / static_cast<double>(count);
      }
    }
  }

  // Each node on the way remembers the answer, since a chain can be millions long.
  Number nearest_level_from(NodeId start) {
    NodeId top = start;
    while (top != kNull && nearest_[top] == 0) top = heap_.search.parent(top);
    const Number number = top == kNull ? kNoLevel : nearest_[top];
    for (NodeId node = start; node != top; node = heap_.search.parent(node))
      nearest_[node] = number;
    return number;
  }

  // An object has only one path, so a second holder of the same entries has next to no bytes.
  const Stock* sharer_of(const Level& level) {
    const auto is_reached_through_level = [&](NodeId node) {
      return node != kNull && nearest_level_from(heap_.search.parent(node)) == number_of(level);
    };
    const auto found = std::ranges::find_if(stocks_, [&](const Stock& other) {
      const Holder& holder = other.fullest.front();
      if (&other == level.stock || 2 * other.tally.entries < level.stock->tally.entries ||
          holder.sample.empty() || is_reached_through_level(holder.head))
        return false;
      const Edge entry = holder.sample.back();
      const uint32_t key = heap_.layouts.of(entry.from).key_slot;
      return is_reached_through_level(entry.to) ||
             (key != kNoSlot && is_reached_through_level(heap_.graph.slots(entry.from)[key]));
    });
    return found == stocks_.end() ? nullptr : &*found;
  }

  double bytes_inside(const Level& inner, const Level& outer) const {
    const auto share = inner.shares.find(number_of(outer));
    return share == inner.shares.end() ? 0
                                       : share->second * static_cast<double>(inner.stock->bytes);
  }

  bool is_passage(Level& level) {
    if (level.is_passage) return *level.is_passage;
    // Nothing has accumulated in a holder with one or two entries.
    if (level.stock->tally.entries <= 2) return true;
    double taken_over = 0;
    for (Level& inner : levels_) {
      const double bytes = bytes_inside(inner, level);
      if (bytes > 0 && takes_over(inner, level)) taken_over += bytes;
    }
    return level.is_passage.emplace(2 * taken_over > static_cast<double>(level.stock->bytes));
  }

  // Whether only passages lie around most of its holders. Of levels that lie inside each other, the
  // one that is asked first is taken to be the outer.
  bool is_exposed(Level& level) {
    if (level.is_exposed) return *level.is_exposed;
    level.is_exposed = true;
    double hidden = 0;
    for (const auto& [number, share] : level.shares) {
      if (number == kNoLevel) continue;
      Level& outer = levels_[number - 1U];
      if (!is_passage(outer) || !is_exposed(outer)) hidden += share;
    }
    return level.is_exposed.emplace(2 * hidden < 1);
  }

  const Limit& limit_at(Level& level) {
    if (level.limit) return *level.limit;
    Limit& limit = level.limit.emplace(limit_of(heap_, inquiry_, *level.stock, {}));
    // A cache may be a little over its limit, between an addition and the eviction for it.
    if (limit.entries && limit.size > *limit.entries + *limit.entries / 10 + 1) limit = {};
    if (!limit.is_stated()) limit.filling = filling_of(heap_, inquiry_, *level.stock);
    return limit;
  }

  static int64_t mean_entries(const Level& level) {
    return level.stock->tally.entries / std::ssize(level.stock->heads);
  }

  // A string or an array has one length for good.
  bool is_value(Level& level) {
    const JavaClass& type = heap_.graph.type_of(level.stock->fullest.front().head);
    return type.name == "java.lang.String" || type.element_size != 0 ||
           limit_at(level).filling == Limit::Filling::kAsItIsMade;
  }

  bool may_grow(Level& level) { return !is_value(level) && !limit_at(level).is_stated(); }

  // Of two levels that both may grow, the one with more entries to a holder is the likelier to have
  // grown. Bytes are no entries in that sense.
  bool takes_over(Level& inner, Level& outer) {
    const int64_t full_holders = full_holders_of(inner);
    if (full_holders <= 2) return true;
    if (is_value(inner)) return false;
    if (!may_grow(outer) && may_grow(inner))
      return mean_entries(inner) >
             (limit_at(inner).filling == Limit::Filling::kLater ? kHandful : kFew);
    const bool has_entries = may_grow(inner) && inner.stock->unit == Pile::Unit::kEntries;
    return mean_entries(inner) > outer.stock->tally.largest &&
           (has_entries || full_holders <= kFew);
  }

  LiveHeap& heap_;
  std::span<const Stock> stocks_;
  limits::Inquiry& inquiry_;
  std::vector<Level> levels_;  // The largest first.
  FlatArray<Number>
      nearest_;  // For each node, the nearest level on its path; zero until that is known.
};

}  // namespace

std::vector<Accumulation> accumulations_in(LiveHeap& heap, const Stocktaking& stocktaking,
                                           limits::Inquiry& inquiry) {
  return Nesting(heap, stocktaking, inquiry).accumulations();
}

}  // namespace leakloop::objects
