#include "analyzers/objects/thread_stocks.h"

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/limits/known_holders.h"
#include "analyzers/pins/threads.h"

namespace leakloop::objects {
namespace {

using namespace heap;

std::set<NodeId> pools_of(const LiveHeap& heap, const Stock& threads) {
  std::set<NodeId> pools;
  for (const NodeId thread : threads.heads)
    pools.insert(pins::pool_of(heap.graph, heap.roots, thread));
  pools.erase(kNull);
  return pools;
}

// The time after which its pool will end a thread that idles. A pool keeps its core threads, and
// its last one for as long as a task is scheduled.
std::optional<double> keep_alive_of(const LiveHeap& heap, const Thread& thread) {
  const Graph& graph = heap.graph;
  const NodeId pool = pins::pool_of(graph, heap.roots, thread.node);
  const auto runs = [&](std::string_view method) {
    return std::ranges::any_of(
        thread.frames, [&](const StackFrame& frame) { return frame.method.ends_with(method); });
  };
  if (!runs("ThreadPoolExecutor.getTask") || !runs(".poll") ||
      read_integer(graph, pool, "workQueue.size").value_or(0) > 0)
    return std::nullopt;
  return static_cast<double>(read_integer(graph, pool, "keepAliveTime").value_or(0)) / 1e9;
}

// The longest of them, if most of the threads have one. The others may be at work.
std::optional<double> keep_alive_of(const LiveHeap& heap, const Stock& threads) {
  constexpr double kLongestKeepAlive = 30 * 60;
  std::vector<double> all;
  for (const NodeId node : threads.heads) {
    const std::optional<double> seconds = keep_alive_of(heap, *heap.roots.thread_at(node));
    if (seconds && *seconds <= kLongestKeepAlive) all.push_back(*seconds);
  }
  if (2 * all.size() <= threads.heads.size()) return std::nullopt;
  return std::ranges::max(all);
}

}  // namespace

// A pool's thread runs all sorts of code, so it goes by its name. Any other thread goes by its
// code, since its name may have a request's words in it.
std::string kind_of(const LiveHeap& heap, const Thread& thread) {
  const Graph& graph = heap.graph;
  if (pins::pool_of(graph, heap.roots, thread.node) == kNull) {
    for (const NodeId code : {pins::task_of(graph, thread.node), thread.node}) {
      if (code != kNull && !is_jdk_class(graph, graph.class_of(code)))
        return without_generated_numbers(graph.type_of(code).name);
    }
  }
  return without_numbers(thread.name);
}

Stock stock_of_threads(const LiveHeap& heap, const std::string& kind, std::vector<NodeId> threads) {
  constexpr int64_t kUsualStackBytes = 1 << 20;
  const int64_t count = std::ssize(threads);
  Stock stock{
      .unit = Pile::Unit::kThreads, .bytes = count * kUsualStackBytes, .heads = std::move(threads)};
  stock.tally = {.route = route_named(kind, route_named("threads")),
                 .entries = count,
                 .holders = 1,
                 .largest = count,
                 .containers = std::ssize(pools_of(heap, stock))};
  return stock;
}

// The newest thread comes last, and speaks for all: an older one may be of a pool that is healthy.
std::vector<Stock> stocks_of_threads(const LiveHeap& heap) {
  std::vector<const Thread*> by_age = heap.threads;
  std::ranges::stable_sort(by_age, {}, &Thread::id);
  std::map<std::string, std::vector<NodeId>> by_kind;
  for (const Thread* thread : by_age) {
    if (!heap.toward_old_loaders.test(thread->node))
      by_kind[kind_of(heap, *thread)].push_back(thread->node);
  }
  std::vector<Stock> stocks;
  stocks.reserve(by_kind.size());
  for (auto& [kind, threads] : by_kind)
    stocks.push_back(stock_of_threads(heap, kind, std::move(threads)));
  return stocks;
}

Limit limit_of_threads(const LiveHeap& heap, const Stock& threads, const Tally& before) {
  if (const std::optional<double> seconds = keep_alive_of(heap, threads))
    return {.kind = Limit::Kind::kTime, .seconds = seconds};
  if (threads.tally.containers > before.containers) return {};
  int64_t most = 0;
  for (const NodeId pool : pools_of(heap, threads)) {
    const int64_t size = read_integer(heap.graph, pool, "maximumPoolSize").value_or(0);
    if (size <= 0 || size >= limits::kBoundless) return {};
    most += size;
  }
  if (most == 0) return {};
  return {.kind = Limit::Kind::kSize, .entries = most, .size = threads.tally.entries};
}

}  // namespace leakloop::objects
