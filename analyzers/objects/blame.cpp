#include "analyzers/objects/blame.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/model/fingerprints.h"
#include "analyzers/objects/single_objects.h"
#include "analyzers/pins/remedies.h"
#include "support/text.h"

namespace leakloop::objects {
namespace {

using namespace heap;
using pins::Attribution;
using pins::Diagnosis;
using pins::Hop;
using pins::Link;
using pins::Mechanism;

// Stands in a fingerprint where that of a loader's pin has the loader's type.
constexpr std::string_view kOfObjects = "objects";

// Holders that say what to do, though they make no cause of their own for a loader.
struct KnownWay {
  std::string link;  // A glob.
  Remedy remedy;
  pins::Api api;
  bool is_filled_elsewhere = false;  // The code that writes the holder is not at fault.
};

const KnownWay* known_way_on(std::span<const Hop> hops) {
  static const std::vector<KnownWay> kWays{
      {"java.io.DeleteOnExitHook.files",
       Remedy::kDeleteFilesAtOnce,
       {{"java.io.File.deleteOnExit"}}},
      {"java.util.concurrent.ThreadPoolExecutor.workQueue",
       Remedy::kBoundQueue,
       {{"java.util.concurrent.*Executor*.submit", "java.util.concurrent.*Executor*.execute",
         "java.util.concurrent.CompletableFuture.runAsync",
         "java.util.concurrent.CompletableFuture.supplyAsync"},
        "submitted"}},
      {"io.netty.util.internal.InternalThreadLocalMap.indexedVariables",
       Remedy::kShareFastThreadLocal,
       {{"io.netty.util.concurrent.FastThreadLocal.<init>"}, "created"},
       true},
      {"org.mockito.internal.creation.bytebuddy.Inline*ByteBuddyMockMaker.mocks",
       Remedy::kClearInlineMocks,
       {{"org.mockito.Mockito.mock", "org.mockito.Mockito.spy"}, "created"},
       true},
      {"org.springframework.boot.SpringApplicationShutdownHook.contexts",
       Remedy::kCloseContext,
       {{"org.springframework.boot.SpringApplication.run",
         "org.springframework.boot.builder.SpringApplicationBuilder.run"},
        "created"},
       true},
  };
  for (const Hop& hop : hops) {
    const auto way = std::ranges::find_if(
        kWays, [&](const KnownWay& each) { return matches_glob(each.link, hop.link->name); });
    if (way != kWays.end()) return &*way;
  }
  return nullptr;
}

bool is_of_own_class(const Graph& graph, NodeId node) {
  const Kind kind = graph.shape_of(node).kind;
  return kind == Kind::kInstance && !is_jdk_class(graph, graph.class_of(node));
}

// The edges from a collection to what a person would call its entry. That is the nearest object of
// a class outside the JDK, be it the value, the key, or inside one of the JDK's wrappers.
std::vector<Edge> way_to_culprit(LiveHeap& heap, Edge entry) {
  constexpr size_t kMostLookedAt = 24;
  const Graph& graph = heap.graph;
  std::vector<std::vector<Edge>> ways{{entry}};
  if (const uint32_t slot = heap.layouts.of(entry.from).key_slot; slot != kNoSlot) {
    // A set is a map in which all keys have the same value.
    const bool is_of_set = heap.search.parent(entry.to) != entry.from;
    if (const NodeId key = graph.slots(entry.from)[slot])
      ways.insert(is_of_set ? ways.begin() : ways.end(), {{entry.from, key}});
  }
  for (size_t index = 0; index < ways.size(); ++index) {
    const NodeId node = ways[index].back().to;
    if (is_of_own_class(graph, node)) return ways[index];
    if (graph.shape_of(node).kind != Kind::kInstance) continue;
    for (const NodeId part : graph.slots(node)) {
      if (part == kNull || heap.search.parent(part) != node || ways.size() == kMostLookedAt)
        continue;
      std::vector<Edge> longer = ways[index];
      longer.push_back({node, part});
      ways.push_back(std::move(longer));
    }
  }
  return ways.front();
}

// The way to a culprit of the class that the sample has most of; empty without a sample.
std::vector<Edge> usual_way(LiveHeap& heap, const Holder& holder) {
  std::map<std::string, std::pair<int, std::vector<Edge>>> by_class;
  for (const Edge& entry : holder.sample) {
    std::vector<Edge> way = way_to_culprit(heap, entry);
    auto& [count, first] =
        by_class[without_generated_numbers(heap.graph.type_of(way.back().to).name)];
    if (count++ == 0) first = std::move(way);
  }
  const auto most =
      std::ranges::max_element(by_class, {}, [](const auto& each) { return each.second.first; });
  return most == by_class.end() ? std::vector<Edge>() : most->second.second;
}

// Only the route has a say in the cause, since what leads to it varies from dump to dump.
const Mechanism* mechanism_of(const Graph& graph, const pins::Trail& trail, size_t start) {
  const bool starts_at_root = start == trail.hops.size();
  std::string_view mark = pins::mark::kAnyPath;
  if (starts_at_root && trail.origin.kind == Origin::Kind::kStack) mark = pins::mark::kFromStack;
  if (!starts_at_root && graph.class_at(trail.hops[start].edge.from) != kNoClass)
    mark = pins::mark::kFromStatic;
  const Mechanism* best = pins::mechanism_marked_by(mark);
  for (const Hop& hop : std::span(trail.hops).subspan(starts_at_root ? 0 : start)) {
    const bool has_weak_key = is_inside(*hop.link) && graph.referent(hop.edge.from) != kNull;
    const Mechanism* marked = has_weak_key ? pins::mechanism_marked_by(pins::mark::kValueReachesKey)
                                           : hop.link->mechanism;
    if (marked != nullptr) best = std::min(best, marked);
  }
  return best;
}

void blame_link(Diagnosis& diagnosis, const Link& link) {
  diagnosis.suspect = link.name;
  diagnosis.suspect_class = link.declarer;
  diagnosis.is_jdk_suspect = link.rank <= Link::Rank::kJdk;
}

// A route that starts at a root is known by its ThreadLocal, its method, or its last field.
void blame_root(LiveHeap& heap, const pins::Trail& to_head, Diagnosis& diagnosis) {
  diagnosis.suspect = "a GC root";
  if (const StackFrame* frame = frame_that_holds(heap, to_head.origin.node)) {
    diagnosis.suspect = without_generated_numbers(frame->method);
    diagnosis.suspect_class = frame->declarer;
    return;
  }
  for (size_t index = 0; index < to_head.hops.size(); ++index) {
    const Hop& hop = to_head.hops[index];
    if (is_inside(*hop.link)) continue;
    diagnosis.suspect_hop = std::min(index, diagnosis.trail.hops.size());
    const Mechanism* mechanism = hop.link->mechanism;
    if (mechanism != nullptr && mechanism->cause == Cause::kThreadLocal)
      diagnosis.key_holder = field_of_thread_local(heap, hop.edge.from);
    blame_link(diagnosis, diagnosis.key_holder == nullptr ? *hop.link : *diagnosis.key_holder);
    if (diagnosis.key_holder != nullptr) return;
  }
}

Diagnosis diagnose(LiveHeap& heap, const Holder& holder) {
  const pins::Trail to_head = heap.trails.trail_to(holder.head);
  const std::vector<Edge> way = usual_way(heap, holder);
  Diagnosis diagnosis{.trail = way.empty() ? to_head : heap.trails.trail_to(way.front().from)};
  std::vector<Hop>& hops = diagnosis.trail.hops;
  for (const Edge& edge : way) hops.push_back({edge, &heap.trails.link_of(edge)});

  const size_t start = start_of_route(heap, to_head);
  diagnosis.suspect_hop = hops.size();
  if (start < to_head.hops.size()) {
    const Link* link = to_head.hops[start].link;
    blame_link(diagnosis, *link);
    diagnosis.suspect_hop =
        static_cast<size_t>(std::ranges::find(hops, link, &Hop::link) - hops.begin());
  }
  diagnosis.mechanism = mechanism_of(heap.graph, diagnosis.trail, diagnosis.suspect_hop);
  if (start == to_head.hops.size()) blame_root(heap, to_head, diagnosis);
  return diagnosis;
}

// Where the holder and its entries are all the JDK's, nothing in the dump points at any code. The
// program's own classes are then those on the bottom of a stack, and those that lie in no jar.
std::vector<ClassId> classes_of_the_program(const LiveHeap& heap) {
  constexpr size_t kMostPackages = 100;
  const Graph& graph = heap.graph;
  std::map<std::string_view, ClassId> by_package;
  const auto add = [&](ClassId id) {
    if (by_package.size() < kMostPackages)
      by_package.try_emplace(package_of(graph.classes()[id].name), id);
  };
  std::map<NodeId, bool> is_folder;
  for (const Loader& loader : std::span(graph.loaders()).subspan(1)) {
    for (const ClassId id : loader.classes) {
      const auto [source, is_new] = is_folder.try_emplace(code_source_of(graph, id));
      if (is_new) {
        const std::string path = read_string(graph, follow_fields(graph, source->first, "path"));
        source->second = path.ends_with('/') && !path.ends_with(".jar!/");
      }
      if (source->second && graph.classes()[id].has_class_file) add(id);
    }
  }
  for (const Thread* thread : heap.threads) {
    const ClassId bottom = thread->frames.empty() ? kNoClass : thread->frames.back().declarer;
    if (bottom != kNoClass && !is_jdk_class(graph, bottom)) add(bottom);
  }
  const auto classes = std::views::values(by_package);
  return {classes.begin(), classes.end()};
}

Blame make_blame(LiveHeap& heap, const Attribution& attribution, Remedy remedy) {
  const Graph& graph = heap.graph;
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const std::string culprit =
      attribution.culprit == kNoClass
          ? ""
          : without_generated_numbers(graph.classes()[attribution.culprit].name);
  const std::string fingerprint = fingerprint_v2(diagnosis.cause(), diagnosis.portable_suspect(),
                                                 attribution.identity, kOfObjects);
  Blame blame{
      .pin = {.cause = diagnosis.cause(),
              .suspect = diagnosis.suspect,
              .jar = diagnosis.suspect_class == kNoClass
                         ? std::string(kJdkSource)
                         : source_of(graph, diagnosis.suspect_class),
              .fingerprint = fingerprint,
              .root = heap.roots.describe(diagnosis.trail.origin),
              .path = pins::steps_of(graph, diagnosis.trail),
              .culprit = culprit,
              .finding = fingerprint,
              .explanation = Explanation{.remedy = remedy, .holds_culprit = !culprit.empty()}},
      .question = pins::site_question(graph, attribution)};
  if (diagnosis.key_holder != nullptr && diagnosis.suspect_hop < diagnosis.trail.hops.size()) {
    const auto step = std::ranges::find(
        blame.pin.path, diagnosis.trail.hops[diagnosis.suspect_hop].link->name, &PathStep::via);
    if (step != blame.pin.path.end()) step->alias = diagnosis.suspect;
  }
  pins::SiteQuestion& question = blame.question;
  question.clues.happens_often = true;
  if (is_jdk_class(graph, question.clues.culprit)) question.clues.culprit.clear();
  if (question.centres.empty()) question.centres = classes_of_the_program(heap);
  question.looks_far = !question.centres.empty();
  if (question.looks_far) question.loader = graph.shape(question.centres.front()).loader;
  return blame;
}

// A field of the JDK holds for everybody, so there the culprit tells one leak from another.
std::string identity_of(const Graph& graph, ClassId culprit) {
  return culprit == kNoClass || is_jdk_class(graph, culprit)
             ? ""
             : portable_class_name(graph.classes()[culprit].name);
}

// `usual` is the remedy of this kind of holder, unless its cause has one.
Blame blame_diagnosis(LiveHeap& heap, const Attribution& attribution, Remedy usual) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  const std::span<const Hop> hops = diagnosis.trail.hops;
  const KnownWay* way = known_way_on(
      diagnosis.suspect_hop < hops.size() ? hops.subspan(diagnosis.suspect_hop) : hops);
  // A scheduler is an executor too, and has a cause of its own.
  if (diagnosis.cause() == Cause::kScheduledTask) way = nullptr;
  Remedy remedy = way == nullptr ? pins::remedy_for(attribution) : way->remedy;
  if (remedy == Remedy::kOfItsCause || remedy == Remedy::kRestoreValue) remedy = usual;

  Blame blame = make_blame(heap, attribution, remedy);
  classes::Clues& clues = blame.question.clues;
  if (way != nullptr) std::tie(clues.calls, clues.verb) = std::tie(way->api.calls, way->api.verb);
  if (way != nullptr && way->is_filled_elsewhere) clues.field.clear();
  if (remedy == Remedy::kCutChain) clues.field_use = classes::FieldUse::kWritten;
  return blame;
}

Blame blame_holder(LiveHeap& heap, const Holder& holder) {
  const Diagnosis diagnosis = diagnose(heap, holder);
  Attribution attribution{.diagnosis = &diagnosis};
  if (!holder.sample.empty()) attribution.culprit = heap.graph.class_of(end_of(diagnosis.trail));
  if (diagnosis.is_jdk_suspect) attribution.identity = identity_of(heap.graph, attribution.culprit);
  const bool has_consumer = contains(heap.graph.type_of(holder.head).name, "Blocking") &&
                            pins::is_plain_reference(diagnosis.cause());
  const Remedy of_collection = has_consumer ? Remedy::kSpeedUpConsumer : Remedy::kOfItsCause;
  return blame_diagnosis(heap, attribution, holder.is_chain ? Remedy::kCutChain : of_collection);
}

Blame blame_threads(LiveHeap& heap, const Stock& stock, const Tally& before) {
  using enum pins::ThreadProfile::Owner;
  const Graph& graph = heap.graph;
  const Thread& thread = *heap.roots.thread_at(stock.heads.back());
  pins::ThreadProfile profile = pins::profile_of(graph, heap.roots, thread.node, SingleObjects());
  profile.owner = profile.pool == thread.node ? kLeakedTimer : kLeakedExecutor;
  if (stock.tally.containers <= before.containers) profile.owner = kLeakedCode;
  const Diagnosis diagnosis{.trail = {heap.roots.at(thread.node), {}},
                            .mechanism = pins::mechanism_marked_by(pins::mark::kRunsLeftoversCode),
                            .suspect = std::string(pins::kLiveThread),
                            .thread = thread.node};
  Attribution attribution{.diagnosis = &diagnosis, .culprit = profile.runs, .thread = &profile};
  attribution.identity = profile.pool == kNull && profile.runs != kNoClass
                             ? identity_of(graph, profile.runs)
                             : without_numbers(thread.name);
  Blame blame = make_blame(heap, attribution, pins::remedy_for(attribution));
  if (blame.pin.explanation) blame.pin.explanation->thread = thread.name;
  for (const NodeId each : stock.heads) {
    const bool is_by_pool = profile.owner == kLeakedExecutor;
    blame.question.new_parts.push_back(pins::new_parts_of_thread(
        each, is_by_pool ? pins::pool_of(graph, heap.roots, each) : kNull));
  }
  return blame;
}

}  // namespace

Blame blame(LiveHeap& heap, const Stock& stock, const Tally& before) {
  return stock.unit == Pile::Unit::kThreads ? blame_threads(heap, stock, before)
                                            : blame_holder(heap, stock.fullest.front());
}

// The code that stores the object is best found by what it stores, which may be a lambda.
Blame blame_way(LiveHeap& heap, Diagnosis diagnosis) {
  const Graph& graph = heap.graph;
  diagnosis.mechanism = mechanism_of(graph, diagnosis.trail, diagnosis.suspect_hop);
  const auto behind = std::span(diagnosis.trail.hops).subspan(diagnosis.suspect_hop);
  const auto stored = std::ranges::find_if(
      behind, [&](const Hop& hop) { return is_of_own_class(graph, hop.edge.to); });
  const NodeId end = end_of(diagnosis.trail);
  Blame blame =
      blame_diagnosis(heap,
                      {.diagnosis = &diagnosis,
                       .culprit = graph.class_of(stored == behind.end() ? end : stored->edge.to)},
                      Remedy::kOfItsCause);
  blame.pin.culprit = without_generated_numbers(graph.type_of(end).name);
  blame.question.clues.happens_often = false;
  return blame;
}

const StackFrame* frame_that_holds(const LiveHeap& heap, NodeId root) {
  const auto start = heap.starts.find(root);
  if (start == heap.starts.end() || start->second->frame == nullptr) return nullptr;
  const Origin& origin = *start->second;
  const StackFrame* end = std::to_address(origin.thread->frames.end());
  const StackFrame* own = std::find_if(
      origin.frame, end, [&](const StackFrame& frame) { return is_own_code(heap.graph, frame); });
  return own == end ? origin.frame : own;
}

size_t start_of_route(LiveHeap& heap, const pins::Trail& trail) {
  for (size_t index = trail.hops.size(); index-- > 0;) {
    const Hop& hop = trail.hops[index];
    const bool follows_field = index == 0 || !is_inside(*trail.hops[index - 1].link);
    if (heap.layouts.starts_route(hop.edge, *hop.link, follows_field) ||
        heap.graph.shape_of(hop.edge.from).kind == Kind::kLoader)
      return index;
  }
  return trail.hops.size();
}

}  // namespace leakloop::objects
