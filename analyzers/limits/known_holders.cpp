#include "analyzers/limits/known_holders.h"

#include <algorithm>
#include <array>

#include "analyzers/heap/census.h"
#include "analyzers/heap/objects.h"
#include "analyzers/limits/weights.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::limits {
namespace {

using namespace heap;

// Each field may be missing, since releases rename them and Caffeine leaves out those not in use.
struct KnownHolder {
  std::string_view class_end;  // Of its name or an ancestor's, so that a shaded copy fits too.
  std::array<std::string_view, 2> maximum;
  std::array<std::string_view, 2> nanoseconds;
  bool evicts_late = false;  // It may pass its maximum for a moment.
};

constexpr std::string_view kSpringContextCache = ".test.context.cache.DefaultContextCache";

constexpr std::array kKnownHolders{
    KnownHolder{"java.util.concurrent.LinkedBlockingQueue", {"capacity"}},
    KnownHolder{"java.util.concurrent.LinkedBlockingDeque", {"capacity"}},
    KnownHolder{".LocalCache", {"maxWeight"}, {"expireAfterWriteNanos", "expireAfterAccessNanos"}},
    KnownHolder{".EvictingQueue", {"maxSize"}},
    KnownHolder{".BoundedLocalCache",
                {"maximum"},
                {"expiresAfterWriteNanos", "expiresAfterAccessNanos"},
                true},
    KnownHolder{".ConcurrentLruCache", {"capacity", "sizeLimit"}, {}, true},
    KnownHolder{"MimeTypeUtils$ConcurrentLruCache", {"maxSize"}},
    KnownHolder{".DefaultContextCache$LruCache", {"this$0.maxSize"}},
    KnownHolder{kSpringContextCache, {"maxSize"}},
    KnownHolder{".PrivateMaxEntriesMap", {"capacity"}, {}, true},
    KnownHolder{".ConcurrentLinkedHashMap", {"capacity"}, {}, true},
    KnownHolder{".map.LRUMap", {"maxSize"}},
    KnownHolder{".CircularFifoQueue", {"maxElements"}},
};

bool is_kind_of(const Graph& graph, ClassId id, std::string_view class_end) {
  constexpr int kMostAncestors = 20;
  for (int left = kMostAncestors; id != kNoClass && left > 0; --left) {
    if (graph.classes()[id].name.ends_with(class_end)) return true;
    id = graph.classes()[id].superclass;
  }
  return false;
}

bool is_kind_of(const Graph& graph, NodeId node, std::string_view class_end) {
  return is_kind_of(graph, graph.class_of(node), class_end);
}

// With a weigher of its own, a cache's maximum is no number of entries.
bool counts_entries(const Graph& graph, NodeId cache) {
  NodeId weigher = follow_fields(graph, cache, "weigher");
  for (const std::string_view wrapped : {"weigher", "weigher", "delegate"}) {
    if (const NodeId inner = follow_fields(graph, weigher, wrapped)) weigher = inner;
  }
  return weigher == kNull || graph.type_of(weigher).name.ends_with("$OneWeigher") ||
         contains(graph.type_of(weigher).name, "Singleton");
}

// Guava has a weight for each segment.
double weight_of(const Graph& graph, NodeId cache) {
  int64_t weight = count_in(graph, cache, "weightedSize").value_or(0);
  const NodeId segments = follow_fields(graph, cache, "segments");
  for (const NodeId segment :
       is_array(graph, segments) ? graph.slots(segments) : std::span<const NodeId>())
    weight += std::clamp<int64_t>(count_in(graph, segment, "totalWeight").value_or(0), 0,
                                  int64_t{1} << 40);
  return static_cast<double>(weight);
}

std::optional<Limit> read_known(const Graph& graph, NodeId node, const KnownHolder& known) {
  Limit limit{.size = size_of(graph, node)};
  for (const std::string_view field : known.maximum) {
    const int64_t maximum = count_in(graph, node, field).value_or(-1);
    const bool is_count = counts_entries(graph, node);
    constexpr int64_t kBoundlessWeight = int64_t{1} << 60;
    if (maximum < 0 || maximum >= (is_count ? kBoundless : kBoundlessWeight)) continue;
    limit.kind = Limit::Kind::kSize;
    limit.entries =
        is_count ? maximum
                 : limit_at_weight(limit.size, weight_of(graph, node), static_cast<double>(maximum))
                       .entries;
    if (is_count && known.evicts_late) limit.size = std::min(limit.size, maximum);
  }
  for (const std::string_view field : known.nanoseconds) {
    const double seconds = static_cast<double>(count_in(graph, node, field).value_or(0)) / 1e9;
    constexpr double kCentury = 3e9;
    if (seconds <= 0 || seconds > kCentury) continue;
    limit.kind = Limit::Kind::kTime;
    limit.seconds = std::min(seconds, limit.seconds.value_or(seconds));
  }
  // With an Expiry, Caffeine gives each entry a time of its own.
  if (limit.kind == Limit::Kind::kUnknown && follow_fields(graph, node, "timerWheel") != kNull)
    limit.kind = Limit::Kind::kTime;
  return limit.is_stated() ? std::optional(limit) : std::nullopt;
}

// Each of Tomcat's sessions has its own time, after which a thread of the server drops it.
std::optional<Limit> limit_of_sessions(const Graph& graph, const Holder& holder) {
  double longest = 0;
  for (const Holder::Entry& entry : holder.entries) {
    double seconds = 0;
    if (is_kind_of(graph, entry.value, ".session.StandardSession"))
      seconds =
          static_cast<double>(count_in(graph, entry.value, "maxInactiveInterval").value_or(0));
    if (seconds <= 0) return std::nullopt;
    longest = std::max(longest, seconds);
  }
  const bool is_the_servers = !holder.approach.empty() &&
                              holder.approach.back().field == "sessions" &&
                              is_kind_of(graph, holder.owner(), ".session.ManagerBase");
  if (!is_the_servers || longest == 0) return std::nullopt;
  return Limit{.kind = Limit::Kind::kTime, .seconds = longest};
}

// A pool's thread runs a worker, which is an inner class of the pool.
NodeId pool_of(const Graph& graph, NodeId thread) {
  NodeId task = follow_fields(graph, thread, "target");
  if (task == kNull) task = follow_fields(graph, thread, "holder.task");
  // Tomcat and Netty wrap the worker.
  for (const std::string_view wrapped : {"wrappedRunnable", "runnable"}) {
    if (const NodeId inner = follow_fields(graph, task, wrapped)) task = inner;
  }
  return follow_fields(graph, task, "this$0");
}

}  // namespace

std::optional<Limit> limit_in_fields(const Graph& graph, const Holder& holder) {
  for (const NodeId node : holder.objects) {
    const NodeId items = follow_fields(graph, node, "items");
    if (is_array(graph, items) && is_kind_of(graph, node, ".ArrayBlockingQueue")) {
      return Limit{.kind = Limit::Kind::kSize,
                   .entries = std::ssize(graph.slots(items)),
                   .size = size_of(graph, node)};
    }
    for (const KnownHolder& known : kKnownHolders) {
      if (!is_kind_of(graph, node, known.class_end)) continue;
      if (auto limit = read_known(graph, node, known)) return limit;
    }
  }
  // From Spring 7 on, the map of test contexts is a plain one, and its owner has the maximum.
  if (!holder.approach.empty() && holder.approach.back().field == "contextMap") {
    if (const std::optional<int64_t> most = count_in(graph, holder.owner(), "maxSize");
        most && is_kind_of(graph, holder.owner(), kSpringContextCache))
      return Limit{.kind = Limit::Kind::kSize, .entries = most};
  }
  return limit_of_sessions(graph, holder);
}

std::vector<NodeId> bounded_caches_in(const Graph& graph) {
  std::vector<NodeId> caches = instances_of(graph, [&](const std::string& name) {
    const ClassId id = graph.classes().first_named(name);
    return std::ranges::any_of(kKnownHolders, [&](const KnownHolder& known) {
      return is_kind_of(graph, id, known.class_end);
    });
  });
  std::erase_if(caches, [&](NodeId node) { return !limit_in_fields(graph, {.objects = {node}}); });
  return caches;
}

std::optional<Limit> limit_of_thread_local(const Graph& graph, Collections& collections,
                                           const Question& question,
                                           std::set<ClassId>& value_classes) {
  // Only two things of a family show that the key is not one of each generation.
  if (question.most_of_a_family < 2) return std::nullopt;
  std::set<std::pair<NodeId, NodeId>> keys_and_pools;
  Sharing sharing;
  for (const Path& path : question.paths) {
    const auto map = std::ranges::find_if(path.steps, [&](const Step& step) {
      return step.field == "threadLocals" || step.field == "inheritableThreadLocals";
    });
    constexpr ptrdiff_t kToValue = 3;  // Past the map, its table and the entry.
    if (path.steps.end() - map <= kToValue) return std::nullopt;
    const Step& value = map[kToValue];
    const auto value_index = static_cast<size_t>(&value - path.steps.data());
    const std::vector<Passage> passages = collections.passages_of(path);
    if (passages.empty() || passages.back().end > value_index) return std::nullopt;
    keys_and_pools.emplace(graph.referent(value.edge.from), pool_of(graph, map->edge.from));
    sharing.add(value.edge.from, path);
    value_classes.insert(graph.class_of(value.edge.to));
  }
  if (keys_and_pools.size() != 1 || sharing.is_shared()) return std::nullopt;
  const auto [key, pool] = *keys_and_pools.begin();
  const int64_t threads = read_integer(graph, pool, "maximumPoolSize").value_or(kBoundless);
  if (key == kNull || threads >= kBoundless) return std::nullopt;
  return Limit{.kind = Limit::Kind::kSize,
               .entries = threads,
               .size = static_cast<int64_t>(question.most_of_a_family)};
}

bool keeps_all(const Graph& graph, const Holder& holder) {
  static const RE2 kPlain(
      R"(kotlin\.collections\.ArrayDeque|java\.util\.(?:concurrent\.)?(?:)"
      R"(Array(?:List|Deque)|Linked(?:List|Blocking(?:Queue|Deque))|Vector|Stack|Hashtable|)"
      R"(Properties|Priority(?:Blocking)?Queue|(?:Linked|Identity|Concurrent)?Hash(?:Map|Set)|)"
      R"((?:Tree|ConcurrentSkipList)(?:Map|Set)|CopyOnWriteArray(?:List|Set)|)"
      R"(ConcurrentLinked(?:Queue|Deque)|ConcurrentHashMap\$KeySetView|)"
      R"(Collections\$(?:Synchronized\w+|SetFromMap)))");
  return std::ranges::all_of(
      holder.objects, [&](NodeId node) { return full_match(graph.type_of(node).name, kPlain); });
}

bool has_keys(const Graph& graph, const Holder& holder) {
  static const RE2 kKeyed("Map|Set|Hashtable|Properties");
  return std::ranges::any_of(
      holder.objects, [&](NodeId node) { return partial_match(graph.type_of(node).name, kKeyed); });
}

}  // namespace leakloop::limits
