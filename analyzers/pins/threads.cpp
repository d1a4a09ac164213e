#include "analyzers/pins/threads.h"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "analyzers/heap/edges_between.h"
#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"

namespace leakloop::pins {
namespace {

using namespace heap;
using Owner = ThreadProfile::Owner;

// A host may have two pools of its own whose threads have the same kind of name.
constexpr size_t kLeastPoolsOfAKind = 3;

// The leaked code, if the thread runs any, and otherwise whatever is not the JDK's.
ClassId code_run_by(const Graph& graph, NodeId node, const Thread* live,
                    const Leftovers& leftovers) {
  std::vector<ClassId> classes;
  if (const NodeId task = task_of(graph, node)) classes.push_back(graph.class_of(task));
  classes.push_back(graph.class_of(node));
  if (live != nullptr) {
    for (const StackFrame& frame : std::views::reverse(live->frames))
      classes.push_back(frame.declarer);
  }
  std::erase_if(classes, [&](ClassId id) { return id == kNoClass || is_jdk_class(graph, id); });
  const auto leaked = std::ranges::find_if(classes, [&](ClassId id) {
    return leftovers.is_old(leftovers.at(graph.shape(id).class_object));
  });
  if (leaked != classes.end()) return *leaked;
  return classes.empty() ? kNoClass : classes.front();
}

// What refers to a pool, apart from its own threads.
struct PoolUse {
  const Link* leaked_field = nullptr;
  LeftoverId leftover = kNoLeftover;  // Of that field.
  bool has_host_field = false;
  std::set<LeftoverId> inherited;  // The old leftovers that its threads got from their creator.
  std::string thread_names;
};

bool wraps_pool(const Link& link) {
  return link.name == "java.util.Timer.thread" ||
         link.name.starts_with("java.util.concurrent.Executors$");
}

// Code holds a pool directly, or by the Timer or the JDK's wrapper around it: hence two passes.
void find_fields(const Graph& graph, TrailFinder& trails, const Leftovers& leftovers,
                 std::map<NodeId, PoolUse>& pools) {
  std::map<NodeId, PoolUse*> wanted;
  for (auto& [pool, use] : pools) wanted[pool] = &use;
  for (int pass = 0; pass < 2 && !wanted.empty(); ++pass) {
    Bitmap targets(graph.node_limit());
    for (const auto& [node, use] : wanted) targets.set(node);
    std::map<NodeId, PoolUse*> wrappers;
    for (const Edge& edge : edges_between(graph, all_nodes(graph), targets)) {
      const Link& link = trails.link_of(edge);
      PoolUse& use = *wanted.at(edge.to);
      if (wraps_pool(link)) wrappers[edge.from] = &use;
      if (link.rank < Link::Rank::kContainer) continue;
      if (!leftovers.is_old_at(edge.from)) {
        use.has_host_field = true;
      } else if (use.leaked_field == nullptr || link.name < use.leaked_field->name) {
        use.leaked_field = &link;
        use.leftover = leftovers.at(edge.from);
      }
    }
    wanted = std::move(wrappers);
  }
}

// A pool is the leaked code's if that code alone refers to it or has written its class, or if each
// generation has left one of the kind behind.
void assign_pools(const Graph& graph, const Leftovers& leftovers,
                  const std::map<NodeId, PoolUse>& pools, ThreadProfiles& profiles) {
  std::map<std::string_view, size_t> pools_of_a_kind;
  for (const auto& [pool, use] : pools)
    pools_of_a_kind[use.thread_names] += use.inherited.empty() ? 0 : 1;
  for (auto& [thread, profile] : profiles) {
    if (profile.pool == kNull) continue;
    const PoolUse& use = pools.at(profile.pool);
    if (use.leaked_field != nullptr && !use.has_host_field) {
      profile.holder = use.leaked_field;
      profile.leftover = use.leftover;
    } else if (leftovers.is_old_at(profile.pool)) {
      profile.leftover = leftovers.at(profile.pool);
    } else if (!use.inherited.empty() &&
               pools_of_a_kind.at(use.thread_names) >= kLeastPoolsOfAKind) {
      const NodeId context = follow_fields(graph, thread, "contextClassLoader");
      const bool has_old_context = context != kNull && leftovers.is_old_at(context);
      profile.leftover = has_old_context ? leftovers.at(context) : *use.inherited.begin();
    } else {
      continue;
    }
    profile.owner = profile.pool == thread ? Owner::kLeakedTimer : Owner::kLeakedExecutor;
  }
}

}  // namespace

NodeId task_of(const Graph& graph, NodeId thread) {
  for (const char* fields : {"target", "holder.task"}) {
    if (const NodeId task = follow_fields(graph, thread, fields)) return task;
  }
  // A virtual thread has a continuation, which has a wrapper around the task. Its field for that
  // has the name of one of Thread's, so it is found by its class.
  for (const NodeId part : graph.slots(thread)) {
    if (part != kNull && graph.type_of(part).name == "java.lang.VirtualThread$VThreadContinuation")
      return follow_fields(graph, part, "target.val$task");
  }
  return kNull;
}

// Libraries wrap the worker in a Runnable of their own, but it is then a local of the thread.
NodeId pool_of(const Graph& graph, const Roots& roots, NodeId thread) {
  if (graph.type_of(thread).name == "java.util.TimerThread") return thread;
  if (graph.classes().extends(graph.class_of(thread), "java.util.concurrent.ForkJoinWorkerThread"))
    return follow_fields(graph, thread, "pool");
  const auto is_worker = [&](NodeId node) {
    return node != kNull &&
           graph.type_of(node).name == "java.util.concurrent.ThreadPoolExecutor$Worker";
  };
  NodeId worker = task_of(graph, thread);
  if (const Thread* live = roots.thread_at(thread); live != nullptr && !is_worker(worker)) {
    const auto local = std::ranges::find_if(live->locals, is_worker);
    worker = local == live->locals.end() ? kNull : *local;
  }
  return is_worker(worker) ? follow_fields(graph, worker, "this$0") : kNull;
}

ThreadProfile profile_of(const Graph& graph, const Roots& roots, NodeId thread,
                         const Leftovers& leftovers) {
  const Thread* live = roots.thread_at(thread);
  ThreadProfile profile{.name = live == nullptr ? "" : live->name,
                        .runs = code_run_by(graph, thread, live, leftovers),
                        .pool = pool_of(graph, roots, thread)};
  for (size_t index = 0; live != nullptr && index < live->frames.size(); ++index) {
    const std::string& method = live->frames[index].method;
    profile.running.insert(method.substr(method.rfind('.') + 1));
  }
  return profile;
}

ThreadProfiles profile_threads(const Graph& graph, const Roots& roots, TrailFinder& trails,
                               std::span<const Diagnosis* const> diagnoses,
                               const Leftovers& leftovers) {
  ThreadProfiles profiles;
  std::map<NodeId, PoolUse> pools;
  for (const Diagnosis* diagnosis : diagnoses) {
    if (diagnosis->thread == kNull) continue;
    const auto [entry, is_new] = profiles.try_emplace(diagnosis->thread);
    ThreadProfile& profile = entry->second;
    if (is_new) {
      profile = profile_of(graph, roots, diagnosis->thread, leftovers);
      // A thread of the host that is stuck in old code is still the host's.
      const NodeId task = task_of(graph, diagnosis->thread);
      const bool is_made_for_old_code =
          leftovers.is_old_at(diagnosis->thread) || (task != kNull && leftovers.is_old_at(task));
      if (is_made_for_old_code) {
        profile.owner = Owner::kLeakedCode;
        profile.leftover = leftovers.at(graph.shape(profile.runs).class_object);
      }
    }
    if (profile.pool == kNull) continue;
    PoolUse& use = pools[profile.pool];
    use.thread_names = without_numbers(profile.name);
    if (is_inherited(diagnosis->cause()) || diagnosis->cause() == Cause::kRunningThread)
      use.inherited.insert(diagnosis->leftover);
  }
  find_fields(graph, trails, leftovers, pools);
  assign_pools(graph, leftovers, pools, profiles);
  return profiles;
}

}  // namespace leakloop::pins
