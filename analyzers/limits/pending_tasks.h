#pragma once

// The tasks that wait in the schedulers of a dump: ScheduledThreadPoolExecutor, Timer, and the
// one behind CompletableFuture.delayedExecutor.

#include <vector>

#include "analyzers/heap/roots.h"

namespace leakloop::limits {

struct PendingTask {
  heap::NodeId queue = heap::kNull;  // The array in which it waits.
  heap::NodeId entry = heap::kNull;  // Its element of that array.
  heap::NodeId code = heap::kNull;   // The Runnable or Callable that a person wrote.
  double period = 0;                 // In seconds. Zero for a task that runs once.
};

// Only a scheduler with a live thread counts, since no other will run its tasks.
std::vector<PendingTask> pending_tasks(const heap::Graph& graph, const heap::Roots& roots);

// The threads that are in `Thread.sleep`, as one is that sweeps a cache in a loop of its own.
std::vector<const heap::Thread*> sleeping_threads(const heap::Roots& roots);

}  // namespace leakloop::limits
