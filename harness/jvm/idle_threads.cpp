#include "harness/jvm/idle_threads.h"

#include <algorithm>

#include "analyzers/heap/objects.h"
#include "analyzers/heap/roots.h"
#include "harness/os/waiting.h"

namespace leakloop {

KeepAlives keep_alives_in(const fs::path& dump) {
  const std::unique_ptr<heap::Dump> opened = heap::Dump::open(dump);
  const heap::Graph graph(*opened);
  const heap::Roots roots(graph);
  KeepAlives keep_alives;
  for (const heap::Origin& origin : roots.all()) {
    if (origin.kind != heap::Origin::Kind::kThread || origin.thread == nullptr) continue;
    for (const auto local : origin.thread->locals) {
      if (heap::describe_node(graph, local) != "java.util.concurrent.ThreadPoolExecutor$Worker")
        continue;
      if (const auto nanoseconds = heap::read_integer(graph, local, "this$0.keepAliveTime"))
        keep_alives[origin.thread->id] = static_cast<double>(*nanoseconds) / 1e9;
    }
  }
  return keep_alives;
}

int64_t IdleThreads::count_expiring(std::span<const IdleThread> idle,
                                    const std::map<int, double>& waits,
                                    const std::function<KeepAlives()>& ask_pools) {
  // Pools that are meant to shrink wait for some minutes at most.
  constexpr double kLongestKeepAlive = 30 * 60;
  // So that a loop which adds a thread in each iteration does not pay for a dump in each.
  constexpr size_t kUnknownBeforeAsking = 3;
  const double now = monotonic_seconds();
  std::map<int64_t, Knowledge> known;
  for (const IdleThread& thread : idle) {
    if (known_.contains(thread.id)) known[thread.id] = known_.at(thread.id);
    if (!waits.contains(thread.native_id)) continue;
    const double wait = waits.at(thread.native_id);
    Knowledge& knowledge = known.try_emplace(thread.id, Knowledge{wait, now + wait}).first->second;
    knowledge.keep_alive = std::max(knowledge.keep_alive, wait);
  }
  if (idle.size() - known.size() >= kUnknownBeforeAsking) {
    for (const auto& [id, keep_alive] : ask_pools())
      known.try_emplace(id, Knowledge{keep_alive, monotonic_seconds() + keep_alive});
  }
  known_ = std::move(known);
  return std::ranges::count_if(idle, [&](const IdleThread& thread) {
    if (!known_.contains(thread.id)) return true;
    const Knowledge& knowledge = known_.at(thread.id);
    // A pool keeps its last thread for as long as a task is scheduled, whatever its keep-alive.
    const bool has_stayed = thread.runs_scheduled_tasks && now > knowledge.end;
    return knowledge.keep_alive <= kLongestKeepAlive && !has_stayed;
  });
}

}  // namespace leakloop
