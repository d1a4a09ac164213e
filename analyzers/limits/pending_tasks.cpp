#include "analyzers/limits/pending_tasks.h"

#include <cmath>
#include <optional>
#include <set>

#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/limits/collections.h"

namespace leakloop::limits {
namespace {

using namespace heap;

void add_queues_of(const Graph& graph, const Thread& thread, std::set<NodeId>& queues) {
  for (const std::string_view way :
       {"queue.queue", "target.this$0.workQueue.queue", "holder.task.this$0.workQueue.queue"}) {
    queues.insert(follow_fields(graph, thread.node, way));
  }
  // From JDK 25 on, the thread that delays a CompletableFuture has its queue in a local.
  for (const NodeId local : thread.locals) {
    if (local == kNull) continue;
    const std::string& type = graph.type_of(local).name;
    if (type.ends_with("$ScheduledForkJoinTask[]")) queues.insert(local);
    if (type.ends_with("$DelayedWorkQueue")) queues.insert(follow_fields(graph, local, "queue"));
  }
}

NodeId unwrapped(const Graph& graph, NodeId task) {
  constexpr int kMostWrappers = 5;
  for (int left = kMostWrappers; left > 0 && is_jdk_class(graph, graph.class_of(task)); --left) {
    NodeId inner = kNull;
    for (const std::string_view field : {"callable", "runnable", "task", "action", "fn"}) {
      if (inner == kNull) inner = follow_fields(graph, task, field);
    }
    if (inner == kNull) return kNull;
    task = inner;
  }
  return task;
}

// Nothing if the task was cancelled, or is none.
std::optional<double> period_of(const Graph& graph, NodeId entry) {
  const auto seconds = [&](std::string_view field, double unit) {
    return std::abs(static_cast<double>(read_integer(graph, entry, field).value_or(0))) * unit;
  };
  const auto is_a = [&](std::string_view name) {
    return graph.classes().extends(graph.class_of(entry), name);
  };
  if (is_a("java.util.TimerTask")) {
    constexpr int64_t kCancelled = 3;
    if (read_integer(graph, entry, "state") == kCancelled) return std::nullopt;
    return seconds("period", 1e-3);
  }
  if (is_a("java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask"))
    return seconds("period", 1e-9);
  if (is_a("java.util.concurrent.DelayScheduler$ScheduledForkJoinTask") &&
      read_integer(graph, entry, "status") >= 0) {
    return seconds("nextDelay", 1e-9);
  }
  return std::nullopt;
}

}  // namespace

std::vector<PendingTask> pending_tasks(const Graph& graph, const Roots& roots) {
  constexpr size_t kMostTasks = 100'000;
  std::set<NodeId> queues;
  for (const Origin& origin : roots.all()) {
    if (origin.kind == Origin::Kind::kThread && origin.thread != nullptr)
      add_queues_of(graph, *origin.thread, queues);
  }
  std::vector<PendingTask> tasks;
  for (const NodeId queue : queues) {
    if (!is_array(graph, queue)) continue;
    for (const NodeId entry : graph.slots(queue)) {
      if (entry == kNull || tasks.size() == kMostTasks) continue;
      const std::optional<double> period = period_of(graph, entry);
      const NodeId code = period ? unwrapped(graph, entry) : kNull;
      if (period && code != kNull) tasks.push_back({queue, entry, code, *period});
    }
  }
  return tasks;
}

std::vector<const Thread*> sleeping_threads(const Roots& roots) {
  std::vector<const Thread*> sleeping;
  for (const Origin& origin : roots.all()) {
    const Thread* thread = origin.kind == Origin::Kind::kThread ? origin.thread : nullptr;
    if (thread != nullptr && !thread->frames.empty() &&
        thread->frames.front().method.starts_with("java.lang.Thread.sleep")) {
      sleeping.push_back(thread);
    }
  }
  return sleeping;
}

}  // namespace leakloop::limits
