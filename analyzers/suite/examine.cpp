#include "analyzers/suite/examine.h"

#include <algorithm>
#include <list>
#include <map>

#include "analyzers/heap/census.h"
#include "analyzers/limits/known_holders.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/objects/entries.h"
#include "analyzers/objects/holder_search.h"
#include "analyzers/objects/stock_limits.h"
#include "analyzers/objects/thread_stocks.h"
#include "analyzers/objects/weighing.h"
#include "analyzers/pins/mechanisms.h"
#include "analyzers/suite/ownership.h"
#include "analyzers/suite/records.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::suite {
namespace {

using namespace heap;
using objects::Stock;

// The holders that gained the most bytes are asked for their limits, and the first get their lines.
constexpr size_t kMostSuspects = 60;
constexpr size_t kMostWithSites = 12;

std::vector<Tally> tallies_among(std::span<const Stock> stocks) {
  std::vector<Tally> tallies;
  std::ranges::transform(stocks, std::back_inserter(tallies), &Stock::tally);
  std::ranges::sort(tallies, {}, &Tally::route);
  return tallies;
}

// What the loaders of the third most fruitful iteration take, in the heap and in the metaspace.
int64_t step_bytes_of(const Holding& holding, const Family& family) {
  constexpr int64_t kMetaspaceOfOneClass = 5 << 10;
  std::map<int, int64_t> by_iteration;
  for (const HeldLoader& loader : holding.loaders) ++by_iteration[loader.generation];
  std::vector<int64_t> counts;
  counts.reserve(by_iteration.size());
  for (const auto& [iteration, count] : by_iteration) counts.push_back(count);
  std::ranges::sort(counts, std::greater());
  const int64_t each =
      kMetaspaceOfOneClass + family.freed_bytes / std::max(1, family.freed_loaders);
  return counts.size() > 2 ? counts[2] * each : 0;
}

// A holder or a kind of thread, on its way to becoming a pin.
struct Suspect {
  const Stock* stock = nullptr;  // Null for one that was found by the finished tests that it holds.
  objects::Blame blame;
  Pile pile;
  SuiteGrowth growth;

  bool is_of_threads() const { return pile.unit == Pile::Unit::kThreads; }
  bool has_limit() const { return blame.pin.limit.is_stated(); }
};

class Examination {
 public:
  Examination(const Graph& graph, Ledger ledger, const Request& request)
      : graph_(graph),
        request_(request),
        ledger_(std::move(ledger)),
        order_(ledger_.finished_classes()),
        finished_(order_.begin(), order_.end()),
        old_loaders_(loaders::old_loaders_of(graph, request.lives)),
        heap_(graph, old_loaders_),
        stocks_(take_stock(heap_).stocks),
        tests_(
            instances_of(graph, [&](const std::string& name) { return finished_.contains(name); })),
        search_(heap_, tests_, is_of_test_framework),
        code_(graph, request.code),
        inquiry_(graph, heap_.roots, code_),
        caches_(heap_, Bitmap(graph.node_limit())) {
    ledger_.add_dump(tallies_among(stocks_));
  }

  DumpFindings run() {
    find_growing_holders();
    follow_caches();
    find_threads();
    weigh_suspects();
    find_finished_tests();
    return {.families = families(), .objects = ObjectFindings{.pins = pins()}};
  }

 private:
  double bytes_gained_by(const Stock& stock) const {
    return static_cast<double>(stock.bytes) *
           static_cast<double>(ledger_.gain_of(stock.tally.route)) /
           static_cast<double>(stock.tally.entries);
  }

  // A weak map drops the entries of dead keys only when it is next used, so the last ones linger.
  bool is_about_to_shrink(const objects::Holder& holder) {
    const auto passing = std::ranges::count_if(
        holder.sample, [&](Edge entry) { return is_value_of_passing_key(heap_, entry); });
    return 2 * passing > std::ssize(holder.sample);
  }

  void find_growing_holders() {
    std::vector<const Stock*> grown;
    for (const Stock& stock : stocks_) {
      const int64_t route = stock.tally.route;
      if (ledger_.gain_of(route) > 0 && ledger_.may_have_steps(route, verdict::kLeastSteps) &&
          search_.outside().test(stock.fullest.front().head))
        grown.push_back(&stock);
    }
    std::ranges::stable_sort(grown, std::greater(),
                             [&](const Stock* stock) { return bytes_gained_by(*stock); });
    for (const Stock* stock : grown) {
      if (suspects_.size() == kMostSuspects) break;
      Suspect suspect{
          stock, blame(heap_, *stock, {}), {stock->tally.route, stock->unit, stock->tally.entries}};
      Pin& pin = suspect.blame.pin;
      if (is_of_class_loading(pin.suspect) || is_of_test_framework(pin.suspect) ||
          ledger_.growth_of(stock->tally.route, pin.culprit, 0).steps < verdict::kLeastSteps ||
          is_about_to_shrink(stock->fullest.front()))
        continue;
      pin.limit = limit_of(heap_, inquiry_, *stock, {});
      // A weak key that only its own entry keeps will never be asked for again.
      const std::vector<Edge>& sample = stock->fullest.front().sample;
      if (!sample.empty() && has_weak_key(heap_, sample.front().from))
        pin.limit.may_have_fixed_keys = false;
      suspects_.push_back(std::move(suspect));
    }
  }

  // All that a cache leads to counts as its cost, since others often have the same entries.
  void follow_caches() {
    for (Suspect& suspect : suspects_) {
      if (!suspect.has_limit()) continue;
      const int64_t before = caches_.bytes();
      caches_.follow_contents(suspect.stock->heads);
      suspect.pile.cost.heap_bytes = caches_.bytes() - before;
    }
    caches_.follow_contents(limits::bounded_caches_in(graph_));
  }

  int iteration_of(NodeId thread) const {
    return ledger_.iteration_that_started(heap_.roots.thread_at(thread)->id);
  }

  // By kind, the threads that tests started, and that their pool will not end by itself.
  std::map<std::string, std::vector<NodeId>> threads_of_tests() const {
    std::map<std::string, std::vector<NodeId>> by_kind;
    for (const Stock& stock : stocks_of_threads(heap_)) {
      if (limit_of_threads(heap_, stock, {}).kind == Limit::Kind::kTime) continue;
      for (const NodeId thread : stock.heads) {
        if (iteration_of(thread) > 0)
          by_kind[kind_of(heap_, *heap_.roots.thread_at(thread))].push_back(thread);
      }
    }
    std::erase_if(by_kind, [](const auto& kind) { return kind.second.size() < 2; });
    return by_kind;
  }

  // A test class that has finished is no fixture, and neither is a holder that keeps growing.
  Bitmap non_owners() const {
    Bitmap barred(graph_.node_limit());
    for (const NodeId test : tests_) barred.set(test);
    for (uint32_t index = 0; index < graph_.classes().size(); ++index) {
      if (finished_.contains(graph_.classes()[ClassId{index}].name))
        barred.set(graph_.shape(ClassId{index}).class_object);
    }
    for (const Suspect& suspect : suspects_) {
      if (suspect.has_limit()) continue;
      for (const NodeId head : suspect.stock->heads) barred.set(head);
    }
    return barred;
  }

  void note_ended_threads(const std::map<std::string, std::vector<NodeId>>& by_kind) {
    std::set<int64_t> ids;
    for (const auto& [kind, threads] : by_kind) {
      for (const NodeId thread : threads) ids.insert(heap_.roots.thread_at(thread)->id);
    }
    if (ids.size() < 2) return;
    ids = request_.ended_threads(ledger_.iteration_that_started(*ids.rbegin()), ids);
    for (const Thread* thread : heap_.threads) {
      if (ids.contains(thread->id)) ended_.insert(thread->node);
    }
  }

  void find_threads() {
    std::map<std::string, std::vector<NodeId>> by_kind = threads_of_tests();
    if (by_kind.empty()) return;
    const auto take = [&](const auto& is_taken) {
      std::vector<NodeId> taken;
      for (auto& [kind, threads] : by_kind) {
        std::ranges::copy_if(threads, std::back_inserter(taken), is_taken);
        std::erase_if(threads, is_taken);
      }
      return taken;
    };
    Ownership owners(heap_, non_owners());
    const auto is_owned = [&](NodeId thread) { return owners.owns_thread(thread); };
    owners.follow_roots(ledger_.newest_thread_before_tests());
    take(is_owned);
    note_ended_threads(by_kind);
    take([&](NodeId thread) { return ended_.contains(thread); });
    for (Suspect& suspect : suspects_) {
      if (suspect.has_limit()) continue;
      owners.follow_contents(suspect.stock->heads);
      const std::vector<NodeId> own = take(is_owned);
      suspect.pile.cost.threads = std::ssize(own);
      std::ranges::copy(own, std::back_inserter(threads_of_holders_.heads));
    }
    for (const auto& [kind, threads] : by_kind) {
      if (threads.empty()) continue;
      const Stock& stock = thread_stocks_.emplace_back(stock_of_threads(heap_, kind, threads));
      std::set<int> iterations;
      for (const NodeId thread : threads) iterations.insert(iteration_of(thread));
      suspects_.push_back({&stock,
                           blame(heap_, stock, {}),
                           {stock.tally.route, stock.unit, stock.tally.entries},
                           ledger_.growth_in(iterations)});
    }
  }

  // Holders with a limit stay, so what another holder only shares with them costs nothing.
  void weigh_suspects() {
    std::vector<const Stock*> stocks;
    for (const Suspect& suspect : suspects_) {
      if (!suspect.has_limit()) stocks.push_back(suspect.stock);
    }
    stocks.push_back(&threads_of_holders_);
    const std::vector<Cost<int64_t>> costs = weigh(heap_, stocks);
    auto cost = costs.begin();
    for (Suspect& suspect : suspects_) {
      Pile& pile = suspect.pile;
      const int64_t own_threads = pile.cost.threads;
      if (!suspect.has_limit()) pile.cost = *cost++;
      if (suspect.is_of_threads()) continue;
      pile.cost.threads = own_threads;
      suspect.growth = ledger_.growth_of(
          pile.route, suspect.blame.pin.culprit,
          static_cast<double>(pile.cost.bytes()) / static_cast<double>(pile.count));
    }
  }

  // The class of an instance says exactly which test it was.
  void name_classes_of(std::span<const NodeId> tests, SuiteGrowth& growth) const {
    std::set<std::string> named(growth.tests.begin(), growth.tests.end());
    for (const NodeId test : tests) named.insert(graph_.type_of(test).name);
    growth.possible_tests.clear();
    growth.tests.clear();
    std::ranges::copy_if(order_, std::back_inserter(growth.tests),
                         [&](const std::string& name) { return named.erase(name) > 0; });
  }

  void find_finished_tests() {
    for (objects::HolderSearch::Found& found : search_.find(inquiry_, ended_)) {
      const Pin& pin = found.blame.pin;
      const Pile pile = pin.pile.value_or(Pile());
      auto same = std::ranges::find_if(suspects_, [&](const Suspect& each) {
        return each.blame.pin.fingerprint == pin.fingerprint ||
               (!each.is_of_threads() && each.blame.pin.suspect == pin.suspect);
      });
      if (same == suspects_.end()) same = suspects_.insert(same, {nullptr, found.blame, pile});
      Suspect& suspect = *same;
      suspect.pile.cost.heap_bytes = std::max(suspect.pile.cost.heap_bytes, pile.cost.heap_bytes);
      suspect.growth.finished_tests += std::ssize(found.objects);
      name_classes_of(found.objects, suspect.growth);
      const auto cached =
          std::ranges::count_if(found.objects, [&](NodeId test) { return caches_.owns(test); });
      suspect.growth.is_in_cache = 2 * cached > std::ssize(found.objects) &&
                                   (suspect.is_of_threads() ? caches_.owns_thread(found.holder)
                                                            : !caches_.owns(found.holder));
      if (suspect.is_of_threads()) continue;
      const Limit limit = suspect.blame.pin.limit;
      suspect.blame = std::move(found.blame);
      if (suspect.stock != nullptr) suspect.blame.pin.limit = limit;
      if (std::optional<Explanation>& explanation = suspect.blame.pin.explanation)
        explanation->fault = Explanation::Fault::kFinishedTests;
    }
  }

  void add_sites(Suspect& suspect) {
    constexpr size_t kMostTestsRead = 5;
    pins::SiteQuestion& question = suspect.blame.question;
    for (const std::string& test : suspect.growth.tests) {
      const ClassId id = graph_.classes().first_named(test);
      if (id == kNoClass || question.clues.tests.size() == kMostTestsRead) continue;
      question.centres.push_back(id);
      question.clues.tests.insert(test);
    }
    explain_code(graph_, code_, question, suspect.blame.pin);
  }

  std::vector<Pin> pins() {
    const auto is_telling = [](const Suspect& each) {
      return each.growth.finished_tests > 0 || each.pile.cost.threads > 0 ||
             each.pile.cost.descriptors > 0;
    };
    std::ranges::stable_sort(suspects_, std::greater(), [&](const Suspect& each) {
      return std::pair(is_telling(each), each.pile.cost.bytes());
    });
    std::vector<Pin> all;
    for (Suspect& suspect : suspects_) {
      const bool is_large =
          static_cast<double>(suspect.growth.step_bytes) >= verdict::kBytesWorthANote;
      if (all.size() < kMostWithSites && !suspect.has_limit() && (is_telling(suspect) || is_large))
        add_sites(suspect);
      Pin& pin = all.emplace_back(std::move(suspect.blame.pin));
      pin.pile = suspect.pile;
      pin.suite = std::move(suspect.growth);
    }
    return all;
  }

  // A compiler of SQL or of expressions gives each class that it generates a loader of its own.
  bool has_only_generated_classes(const Holding& holding) const {
    std::set<std::string_view> names;
    return pins::is_plain_reference(holding.pin.cause) &&
           std::ranges::all_of(holding.loaders, [&](const HeldLoader& held) {
             const auto& classes = graph_.loaders()[static_cast<size_t>(held.index)].classes;
             return !held.closed && classes.size() == 1 &&
                    names.insert(graph_.classes()[classes.front()].name).second;
           });
  }

  std::vector<Family> families() const {
    if (old_loaders_.empty()) return {};
    std::vector<Family> all =
        loaders::examine(graph_, request_.lives, request_.ignored, request_.code);
    for (Family& family : all) {
      for (Holding& holding : family.holdings) {
        std::set<int> iterations;
        for (const HeldLoader& loader : holding.loaders) iterations.insert(loader.generation);
        const auto cached = std::ranges::count_if(holding.loaders, [&](const HeldLoader& loader) {
          return !loader.closed &&
                 caches_.owns(graph_.loaders()[static_cast<size_t>(loader.index)].node);
        });
        SuiteGrowth& growth = holding.pin.suite.emplace(ledger_.growth_in(iterations));
        growth.is_in_cache = 2 * cached > std::ssize(holding.loaders);
        if (has_only_generated_classes(holding)) growth.step_bytes = step_bytes_of(holding, family);
      }
    }
    return all;
  }

  const Graph& graph_;
  const Request& request_;
  Ledger ledger_;
  std::vector<std::string> order_;
  std::set<std::string> finished_;
  std::vector<LoaderId> old_loaders_;
  objects::LiveHeap heap_;
  std::vector<Stock> stocks_;
  std::vector<NodeId> tests_;
  objects::HolderSearch search_;
  classes::LoadedClasses code_;
  limits::Inquiry inquiry_;
  Ownership caches_;

  std::list<Stock> thread_stocks_;
  Stock threads_of_holders_{.unit = Pile::Unit::kThreads};
  std::set<NodeId> ended_;
  std::vector<Suspect> suspects_;
};

}  // namespace

std::vector<Tally> tallies_of(const Graph& graph, const Lives& lives) {
  const std::vector<LoaderId> old_loaders = loaders::old_loaders_of(graph, lives);
  objects::LiveHeap heap(graph, old_loaders);
  return tallies_among(take_stock(heap).stocks);
}

DumpFindings examine(const Graph& graph, Ledger ledger, const Request& request) {
  return Examination(graph, std::move(ledger), request).run();
}

}  // namespace leakloop::suite
