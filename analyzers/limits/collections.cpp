#include "analyzers/limits/collections.h"

#include <algorithm>
#include <array>

#include "analyzers/classes/sites.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "support/regex.h"

namespace leakloop::limits {
namespace {

using namespace heap;

// A library's package may have been moved below another one.
bool is_collection_code(std::string_view name) {
  static const RE2 kCollection(
      R"(^java\.util\.(?:concurrent\.)?[\w$]*(?:Map|List|Set|Queue|Deque|Vector|Hashtable|)"
      R"(Collection|Properties|Stack)|^java\.util\.concurrent\.atomic\.AtomicReferenceArray|)"
      R"(^kotlin\.collections\.|(?:google\.common|guava)\.(?:collect|cache)\.|\.EvictingQueue$|)"
      R"(\.caffeine\.cache\.|\.commons\.collections|\.fastutil\.|^scala\.collection\.|)"
      R"((?:\.util\.|MimeTypeUtils\$)ConcurrentLruCache\b|\.concurrentlinkedhashmap\.|)"
      R"(\.util\.internal\.(?:PrivateMaxEntriesMap|LinkedDeque))");
  return partial_match(name, kCollection);
}

bool leads_to_element(const Graph& graph, const Step& step) {
  constexpr std::array<std::string_view, 6> kFields{"key",  "value",   "val",
                                                    "item", "element", "referent"};
  return is_array(graph, step.edge.from) || std::ranges::count(kFields, step.field) > 0;
}

int64_t sum_over(const Graph& graph, NodeId array, std::string_view field) {
  int64_t sum = 0;
  if (!is_array(graph, array)) return sum;
  for (const NodeId each : graph.slots(array))
    sum += static_cast<int32_t>(read_integer(graph, each, field).value_or(0));
  return sum;
}

// The queues without locks keep no count.
int64_t count_links(const Graph& graph, NodeId link) {
  constexpr int kMostLinks = 1'000'000;
  int64_t count = 0;
  for (int left = kMostLinks; link != kNull && left > 0; --left) {
    count += follow_fields(graph, link, "item") == kNull ? 0 : 1;
    link = follow_fields(graph, link, "next");
  }
  return count;
}

std::optional<int64_t> own_size_of(const Graph& graph, NodeId node) {
  if (is_array(graph, node))
    return std::ranges::count_if(graph.slots(node), [](NodeId each) { return each != kNull; });
  if (const auto base = read_integer(graph, node, "baseCount"))
    return static_cast<int32_t>(*base) +
           sum_over(graph, follow_fields(graph, node, "counterCells"), "value");
  if (const NodeId segments = follow_fields(graph, node, "segments"))
    return sum_over(graph, segments, "count");
  for (const std::string_view field : {"size", "count", "elementCount"}) {
    if (const auto count = count_in(graph, node, field)) return count;
  }
  if (const NodeId head = follow_fields(graph, node, "head")) return count_links(graph, head);
  return std::nullopt;
}

}  // namespace

// Guava's cache may be moved to any package, and others have a LocalCache too. Its fields tell.
bool is_collection_class(const Graph& graph, ClassId id) {
  const std::string& name = graph.classes()[id].name;
  const std::string_view outermost = classes::outermost_class(name);
  if (!outermost.ends_with(".LocalCache")) return is_collection_code(name);
  const ClassId cache = graph.classes().first_named(outermost);
  return cache != kNoClass && std::ranges::count(graph.classes().declared_fields(cache),
                                                 "segmentMask", &Field::name) > 0;
}

bool is_array(const Graph& graph, NodeId node) {
  return node != kNull && graph.shape_of(node).kind == Kind::kObjectArray;
}

std::optional<int64_t> count_in(const Graph& graph, NodeId node, std::string_view field) {
  if (const auto count = read_integer(graph, node, field)) return count;
  return read_integer(graph, follow_fields(graph, node, field), "value");
}

int64_t size_of(const Graph& graph, NodeId collection) {
  constexpr int kMostWrappers = 5;
  constexpr std::array kDelegates{"m",          "map",   "c",    "al",       "q",    "delegate",
                                  "localCache", "cache", "data", "elements", "array"};
  for (int depth = 0; depth < kMostWrappers && collection != kNull; ++depth) {
    if (const auto size = own_size_of(graph, collection)) return std::max<int64_t>(*size, 0);
    NodeId inner = kNull;
    for (const char* field : kDelegates) {
      if (inner == kNull) inner = follow_fields(graph, collection, field);
    }
    collection = inner;
  }
  return 0;
}

// A subclass of a collection is one too, though the fields that it adds are not inside it.
Collections::Sort Collections::sort_of(ClassId id) {
  static const RE2 kPart(R"((?:Node|Entry|Segment|Reference|TreeBin|Index|Value)$)");
  const auto [entry, is_new] = sorts_.try_emplace(id, Sort::kOther);
  constexpr int kMostAncestors = 20;
  for (int left = kMostAncestors; is_new && id != kNoClass && left > 0; --left) {
    const JavaClass& type = graph_.classes()[id];
    if (type.kind == Kind::kInstance && is_collection_class(graph_, id) &&
        entry->second != Sort::kPart) {
      entry->second = partial_match(type.name, kPart) ? Sort::kPart : Sort::kWhole;
    }
    id = type.superclass;
  }
  return entry->second;
}

bool Collections::is_inside(const Step& step) {
  const NodeId from = step.edge.from;
  if (step.declarer == kNoClass)
    return is_array(graph_, from) && graph_.shape_of(from).class_object != step.edge.to;
  return sort_of(graph_.class_of(from)) != Sort::kOther &&
         (is_jdk_class(graph_, step.declarer) || is_collection_class(graph_, step.declarer));
}

std::vector<Passage> Collections::passages_of(const Path& path) {
  std::vector<Passage> passages;
  for (size_t index = 0; index < path.steps.size(); ++index) {
    if (!is_inside(path.steps[index])) continue;
    const NodeId from = path.steps[index].edge.from;
    const bool goes_on = !passages.empty() && passages.back().end == index &&
                         !(leads_to_element(graph_, path.steps[index - 1]) &&
                           (is_whole(from) || is_array(graph_, from)));
    if (!goes_on) passages.push_back({index});
    passages.back().end = index + 1;
  }
  return passages;
}

}  // namespace leakloop::limits
