#include "analyzers/objects/one_dump.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "analyzers/heap/names.h"
#include "analyzers/heap/out_of_memory.h"
#include "analyzers/objects/accumulation.h"
#include "analyzers/objects/blame.h"
#include "analyzers/objects/weighing.h"

namespace leakloop::objects {
namespace {

using namespace heap;

constexpr size_t kMostWeighed = 20;
constexpr size_t kMostListed = 8;

// In a small heap, a framework's largest table can have a tenth of what is in use. So the first
// holder to be blamed needs twice that.
constexpr double kLeastShareOfAFinding = 0.1;

// The JDK's own tables of classes and jars have a seventh of a Spring Boot that has just started.
constexpr double kLeastShareInTheJdk = 0.4;

// Caches that have this share together are worth shrinking, whatever else is there.
constexpr double kLeastShareOfCaches = 0.25;

// The innermost with a line, in the class that declares the field; or null.
const StackFrame* frame_in_class_of(std::string_view field, const Thread& thread) {
  const std::string_view prefix = field.substr(0, field.rfind('.') + 1);
  const auto found = std::ranges::find_if(thread.frames, [&](const Frame& frame) {
    return frame.line > 0 && frame.method.starts_with(prefix);
  });
  return prefix.empty() || found == thread.frames.end() ? nullptr : &*found;
}

class Holders {
 public:
  Holders(const Graph& graph, std::span<const LoaderId> old_loaders,
          const classes::CodePlaces& code)
      : heap_(graph, old_loaders),
        stocktaking_(take_stock(heap_, Arrays::kWhole)),
        code_(graph, code) {}

  // Without their sites.
  std::vector<Blame> largest(int64_t used_bytes) {
    limits::Inquiry inquiry(heap_.graph, heap_.roots, code_);
    std::vector<Accumulation> found = accumulations_in(heap_, stocktaking_, inquiry);
    found.resize(std::min(found.size(), kMostWeighed));
    // What a cache shares with a holder that has no limit stays for the sake of that one.
    std::ranges::stable_partition(found,
                                  [](const Accumulation& each) { return !each.limit.is_stated(); });
    std::vector<const Stock*> stocks;
    std::ranges::transform(found, std::back_inserter(stocks), &Accumulation::stock);
    for (const Accumulation& each : found) {
      if (each.sharer != nullptr && std::ranges::count(stocks, each.sharer) == 0)
        stocks.push_back(each.sharer);
    }
    const std::vector<Cost<int64_t>> costs = weigh(heap_, stocks);

    std::vector<Blame> blames;
    blames.reserve(found.size());
    for (const Accumulation& each : found)
      blames.push_back(
          describe(each, costs[blames.size()], std::max(used_bytes, stocktaking_.bytes)));
    std::ranges::stable_sort(blames, std::greater(),
                             [](const Blame& each) { return share_of(each.pin); });
    return without_overlaps(blames);
  }

  // The thread that died was most likely adding to the holder, or at work for it.
  Pin with_sites(Blame blame) {
    Pin& pin = blame.pin;
    explain_code(heap_.graph, code_, blame.question, pin);
    const Thread& thread = *heap_.roots.thread_out_of_memory();
    std::ranges::stable_partition(pin.sites, [&](const Site& site) {
      return std::ranges::any_of(thread.frames, [&](const Frame& frame) {
        return frame.method == site.method && frame.line == site.line;
      });
    });
    const StackFrame* frame =
        pin.path.empty() ? nullptr : frame_that_holds(heap_, pin.path.front().root_node);
    if (pin.explanation) pin.explanation->is_on_a_stack = frame != nullptr;
    if (pin.cause != Cause::kStackLocal) {
      const bool lacks_lines = pin.sites.empty()
                                   ? pin.explanation && !pin.explanation->unread_class.empty()
                                   : pin.sites.front().line == 0;
      frame = lacks_lines ? frame_in_class_of(pin.suspect, thread) : nullptr;
    }
    if (frame != nullptr && frame->declarer != kNoClass && frame->line > 0)
      pin.sites.insert(pin.sites.begin(), site_of(*frame));
    return std::move(pin);
  }

  // A holder that is filled as it is made can have grown only if some thread is still making it.
  bool may_have_grown(const Pin& pin) const {
    if (pin.limit.filling != Limit::Filling::kAsItIsMade) return !pin.limit.is_stated();
    const std::string initializer = pin.suspect.substr(0, pin.suspect.rfind('.')) + ".<clinit>";
    const auto field = std::ranges::find(pin.path, pin.suspect, &PathStep::via);
    const NodeId holder = field == pin.path.end() ? kNull : field->node;
    return holder == kNull || std::ranges::any_of(heap_.threads, [&](const Thread* thread) {
             return std::ranges::count(thread->locals, holder) +
                            std::ranges::count(thread->locals, heap_.search.parent(holder)) >
                        0 ||
                    std::ranges::count(thread->frames, initializer, &Frame::method) > 0;
           });
  }

  static double share_of(const Pin& pin) {
    return pin.pile.value_or(Pile()).bulk.value_or(Pile::Bulk()).share;
  }

 private:
  // Routes that lie inside each other, as in a tree, count the same bytes. The one that keeps them
  // stays.
  static std::vector<Blame> without_overlaps(const std::vector<Blame>& blames) {
    constexpr double kMostOfTwo = 1.1;
    const auto kept_by = [](const Blame& each) {
      return each.pin.pile.value_or(Pile()).cost.heap_bytes;
    };
    std::vector<Blame> rest;
    std::ranges::copy_if(blames, std::back_inserter(rest), [&](const Blame& each) {
      return std::ranges::none_of(blames, [&](const Blame& other) {
        return share_of(each.pin) + share_of(other.pin) > kMostOfTwo &&
               kept_by(other) > kept_by(each);
      });
    });
    return rest;
  }

  Blame describe(const Accumulation& place, const Cost<int64_t>& cost, int64_t used_bytes) {
    const Stock& stock = *place.stock;
    Blame result = blame(heap_, stock, {});
    Pin& pin = result.pin;
    const int64_t bytes = std::max(stock.bytes, cost.heap_bytes);
    pin.limit = place.limit;
    pin.pile = {stock.tally.route, stock.unit, stock.tally.entries, cost,
                Pile::Bulk{bytes, static_cast<double>(bytes) / static_cast<double>(used_bytes),
                           std::ssize(stock.heads)}};
    const auto field_of = [&](const Stock* other) {
      const std::string field = other == nullptr ? "" : blame(heap_, *other, {}).pin.suspect;
      return field == pin.suspect ? "" : field;
    };
    if (pin.explanation) {
      pin.explanation->inner_holder = field_of(place.inner);
      pin.explanation->other_holder = field_of(place.sharer);
    }
    return result;
  }

  Site site_of(const StackFrame& frame) {
    Site site{.method = frame.method,
              .file = frame.file_in_package(),
              .line = frame.line,
              .role = "stores",
              .verb = "filled"};
    code_.add_source_to(site);
    return site;
  }

  LiveHeap heap_;
  Stocktaking stocktaking_;
  classes::LoadedClasses code_;
};

// A cache that is full has stopped growing.
bool is_filling(const Limit& limit) {
  return limit.is_stated() && (!limit.entries || 10 * limit.size < 9 * *limit.entries);
}

double share_of_caches(const std::vector<Blame>& holders,
                       const std::function<bool(const Limit&)>& counts) {
  double share = 0;
  for (const Blame& each : holders)
    share += counts(each.pin.limit) ? Holders::share_of(each.pin) : 0;
  return share;
}

// A few services lead to much of a heap, and keep little of it by themselves.
bool only_leads_there(const Pin& pin) {
  const Pile pile = pin.pile.value_or(Pile());
  return pile.count <= kFew && 2 * pile.cost.heap_bytes < pile.bulk.value_or(Pile::Bulk()).bytes;
}

// A holder that is small beside caches that are still filling, or beside the room that was left,
// did not fill the heap.
std::vector<Leak> take_leaks(Holders& holders, std::vector<Blame>& largest,
                             const OutOfMemory& error) {
  const double least = std::max(kLeastShareOfAFinding / std::min(1.0, fullness_of(error)),
                                share_of_caches(largest, is_filling) / 2);
  std::vector<Leak> leaks;
  std::vector<Blame> others;
  for (Blame& each : largest) {
    const double first =
        each.pin.jar == kJdkSource ? kLeastShareInTheJdk : 2 * kLeastShareOfAFinding;
    const double needed = std::max(least, leaks.empty() ? first : 0);
    if (!holders.may_have_grown(each.pin) || only_leads_there(each.pin) ||
        Holders::share_of(each.pin) < needed) {
      others.push_back(std::move(each));
      continue;
    }
    leaks.push_back(leak_of_objects(holders.with_sites(std::move(each))));
  }
  largest = std::move(others);
  return leaks;
}

bool is_explained_by_loaders(const Analysis& analysis) {
  const std::optional<OutOfMemory>& error = analysis.out_of_memory;
  if (analysis.leaks.empty()) return false;
  return !error || error->kind != OutOfMemory::Kind::kHeap ||
         2 * analysis.leaks.front().retained_bytes > error->used_bytes;
}

// If the heap had room and nothing in it is to blame, it lacked the room for one array. But the
// metaspace can also run out where no class is being loaded, as when a method is first linked.
void reconsider_kind(OutOfMemory& error, std::span<const Leak> leaks) {
  const auto fills_heap = [&](const Leak& leak) {
    return leak.is_of_objects() || 2 * leak.retained_bytes > error.used_bytes;
  };
  const bool is_heap_to_blame = error.kind == OutOfMemory::Kind::kHeap &&
                                (2 * fullness_of(error) > 1 || error.is_too_small_for_caches ||
                                 std::ranges::any_of(leaks, fills_heap));
  if (is_heap_to_blame || error.kind == OutOfMemory::Kind::kMetaspace) return;
  error.kind = leaks.empty() ? OutOfMemory::Kind::kLargeArray : OutOfMemory::Kind::kMetaspace;
}

void add_holders(const Graph& graph, const classes::CodePlaces& code, Analysis& analysis) {
  std::vector<LoaderId> old_loaders;
  old_loaders.reserve(analysis.old_loaders.size());
  for (const int index : analysis.old_loaders)
    old_loaders.push_back(LoaderId{static_cast<uint32_t>(index)});
  Holders holders(graph, old_loaders, code);
  std::optional<OutOfMemory>& error = analysis.out_of_memory;
  std::vector<Blame> largest = holders.largest(error ? error->used_bytes : 0);
  if (error && error->kind == OutOfMemory::Kind::kHeap) {
    const std::vector<Leak> leaks = take_leaks(holders, largest, *error);
    error->is_too_small_for_caches =
        leaks.empty() &&
        share_of_caches(largest, std::mem_fn(&Limit::is_stated)) >= kLeastShareOfCaches;
    analysis.leaks.insert(analysis.leaks.begin(), leaks.begin(), leaks.end());
  }
  for (Blame& each : largest | std::views::take(kMostListed))
    analysis.holders.push_back(std::move(each.pin));
}

}  // namespace

void complete_analysis(const Graph& graph, const classes::CodePlaces& code, Analysis& analysis) {
  if (!is_explained_by_loaders(analysis)) add_holders(graph, code, analysis);
  if (analysis.out_of_memory) reconsider_kind(*analysis.out_of_memory, analysis.leaks);
}

}  // namespace leakloop::objects
