#include "analyzers/pins/culprits.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "support/text.h"

namespace leakloop::pins {
namespace {

using namespace heap;

// Lambdas or executors of one class that are told apart by their number. Any more share the last.
constexpr size_t kMostNamesakes = 3;

// Where each generation has a class of another name, as scripts do, the names tell nothing.
constexpr size_t kLeastPassingNames = 3;

// A registry wraps what it is given in a few objects, as a hook's Thread wraps its Runnable.
constexpr int kDeepestWrapping = 4;
constexpr size_t kMostWrappers = 100;

void blame_object(const Graph& graph, NodeId node, Attribution& attribution) {
  if (graph.shape_of(node).kind == Kind::kLoader) return;
  if (contains(graph.type_of(node).name, "$Proxy")) {
    const NodeId handler = follow_fields(graph, node, "h");
    if (handler != kNull && !is_jdk_class(graph, graph.class_of(handler))) node = handler;
  }
  attribution.is_class_object = graph.class_at(node) != kNoClass;
  attribution.culprit = attribution.is_class_object ? graph.class_at(node) : graph.class_of(node);
}

// The object that stands for one registration: the first behind the suspect and its collection.
NodeId registration_of(const Graph& graph, const Diagnosis& diagnosis) {
  const std::vector<Hop>& hops = diagnosis.trail.hops;
  size_t hop = diagnosis.suspect_hop;
  if (hop == hops.size()) return end_of(diagnosis.trail);
  for (size_t later = hop; later < hops.size(); ++later) {
    if (hops[later].link->mechanism == diagnosis.mechanism) hop = later;
  }
  // The collections behind an MBean only describe it. Any other registry may nest its own.
  if (diagnosis.cause() == Cause::kMbean) return hops[hop].edge.to;
  for (size_t later = hop + 1; later < hops.size() && hops[later].link->rank <= Link::Rank::kJdk;
       ++later) {
    const bool starts_collection =
        hops[later].link->rank == Link::Rank::kInternal && hops[later].link->declarer != kNoClass;
    if (starts_collection && !hops[later - 1].link->is_in_container()) hop = later - 1;
  }
  const size_t marked = hop;
  while (hop + 1 < hops.size() && hops[hop + 1].link->is_in_container()) ++hop;
  // A map's node stands for both its key and its value.
  const bool is_node = hop > marked && graph.shape_of(hops[hop].edge.from).kind == Kind::kInstance;
  return is_node ? hops[hop].edge.from : hops[hop].edge.to;
}

// The nearest instance of the leaked code, or else its nearest class; kNull if neither is near. So
// the trails through one registration agree on the culprit, even those that end at the leftover's
// head. Of two that are equally near, the first by name is taken, since JDKs write an object's
// fields in different orders. That also puts a JDBC driver before its nested DriverAction.
NodeId wrapped_in(const Graph& graph, NodeId registration, const Leftovers& leftovers) {
  std::set<NodeId> seen{kNull, registration};
  // The next registration and a thread's group lead to other culprits.
  const auto is_part_of_it = [&](NodeId node) {
    return seen.size() <= kMostWrappers && seen.insert(node).second &&
           graph.class_of(node) != graph.class_of(registration) &&
           graph.type_of(node).name != "java.lang.ThreadGroup";
  };
  std::vector<NodeId> level{registration};
  for (int depth = 0; depth <= kDeepestWrapping && seen.size() < kMostWrappers; ++depth) {
    std::vector<NodeId> instances;
    NodeId nearest_class = kNull;
    std::vector<NodeId> next;
    for (const NodeId node : level) {
      const Kind kind = graph.shape_of(node).kind;
      if (leftovers.is_old_at(node)) {
        if (kind == Kind::kInstance) instances.push_back(node);
        if (kind == Kind::kClassObject && nearest_class == kNull) nearest_class = node;
      } else if (kind != Kind::kClassObject && kind != Kind::kLoader) {
        graph.for_each_strong(node, [&](NodeId target) {
          if (is_part_of_it(target)) next.push_back(target);
        });
      }
    }
    if (!instances.empty()) {
      return std::ranges::min(instances, {}, [&](NodeId node) -> const std::string& {
        return graph.type_of(node).name;
      });
    }
    if (nearest_class != kNull) return nearest_class;
    level = std::move(next);
  }
  return kNull;
}

std::string portable_name(const Graph& graph, ClassId id) {
  return id == kNoClass ? "" : portable_class_name(graph.classes()[id].name);
}

// "org.sqlite" for org.sqlite.core.NativeDB.
std::string library_of(const Graph& graph, ClassId id) {
  if (id == kNoClass) return "";
  const std::string_view package = package_of(graph.classes()[id].name);
  return std::string(package.substr(0, package.find('.', package.find('.') + 1)));
}

bool is_thread_to_fix(const Diagnosis& diagnosis, const ThreadProfile& thread) {
  return thread.is_leaked() || diagnosis.cause() == Cause::kRunningThread ||
         is_inherited(diagnosis.cause());
}

// What an executor runs depends on the moment of the dump, so only its field and its threads' name
// identify it. A name is also all that tells the host's threads apart, or two lambdas of one class.
void blame_thread(const Graph& graph, const Leftovers& leftovers, const ThreadProfile& thread,
                  Attribution& attribution) {
  attribution.thread = &thread;
  ClassId lasting = thread.runs;
  if (thread.pool != kNull) {
    const ClassId pool = graph.class_of(thread.pool);
    lasting = thread.is_leaked() && !is_jdk_class(graph, pool) ? pool : kNoClass;
  }
  if (lasting == kNoClass && thread.holder != nullptr) lasting = thread.holder->declarer;
  const ClassId culprit = lasting == kNoClass ? thread.runs : lasting;
  const bool is_told =
      thread.is_leaked() || attribution.diagnosis->cause() == Cause::kRunningThread;
  if (culprit != kNoClass && is_told) {
    attribution.culprit = culprit;
    attribution.is_class_object = false;
  }
  const std::string code = thread.holder != nullptr
                               ? portable_field_name(thread.holder->name)
                               : portable_name(graph, thread.is_leaked() ? lasting : kNoClass);
  const bool is_named_class = thread.pool == kNull && !code.empty() && !code.ends_with('$');
  attribution.identity =
      is_named_class ? code : fmt::format("{} {}", code, without_numbers(thread.name));
  if (attribution.is_threads_own() ||
      (thread.is_leaked() && !is_inherited(attribution.diagnosis->cause())))
    attribution.route = kLeakedThread;
  const LeftoverId owner = leftovers.at(attribution.diagnosis->thread);
  attribution.is_behind_thread =
      owner == thread.leftover && thread.is_leaked() && !attribution.is_threads_own();
}

void blame_registration(const Graph& graph, NodeId wrapped, Attribution& attribution) {
  const Diagnosis& diagnosis = *attribution.diagnosis;
  if (wrapped != kNull) blame_object(graph, wrapped, attribution);
  const bool has_entries = diagnosis.entry_class != kNoClass;
  // A library's own object in a registry of the JDK may hold nothing but the head.
  if (attribution.culprit == kNoClass && has_entries && diagnosis.is_jdk_suspect)
    attribution.culprit = diagnosis.entry_class;
  const Culprits culprits = diagnosis.mechanism->culprits;
  if (culprits == Culprits::kEach) attribution.identity = portable_name(graph, attribution.culprit);
  if (culprits == Culprits::kByLibrary)
    attribution.identity = library_of(graph, attribution.culprit);
}

// A registry may remember a leftover's head apart from its registration, as by its access context.
void join_trails_without_culprit(std::vector<Attribution>& attributions) {
  std::map<std::pair<LeftoverId, std::string_view>, const Attribution*> named;
  for (const Attribution& each : attributions) {
    if (each.thread != nullptr || each.culprit == kNoClass) continue;
    const Attribution*& first = named[{each.diagnosis->leftover, each.route}];
    if (first == nullptr || each.identity < first->identity) first = &each;
  }
  for (Attribution& each : attributions) {
    const auto first = named.find({each.diagnosis->leftover, each.route});
    if (each.thread != nullptr || each.culprit != kNoClass || first == named.end()) continue;
    each.culprit = first->second->culprit;
    each.identity = first->second->identity;
  }
}

// Two lambdas of one class have the same portable name, and so do two nameless executors. They are
// numbered within their leftover, so that a gate which accepts one still stops the second.
void number_namesakes(std::vector<Attribution>& attributions, const Graph& graph) {
  // The length comes first, so that the ninth lambda sorts before the tenth.
  using Token = std::tuple<size_t, std::string_view, NodeId>;
  const auto token_of = [&](const Attribution& each) -> Token {
    if (each.thread != nullptr && each.thread->pool != kNull) return {0, "", each.thread->pool};
    const std::string_view name =
        each.culprit == kNoClass ? "" : std::string_view(graph.classes()[each.culprit].name);
    return {name.size(), name, kNull};
  };
  const auto kind_of = [](const Attribution& each) {
    if (each.thread != nullptr)
      return std::tuple(each.thread->leftover, std::string(), each.identity);
    return std::tuple(each.diagnosis->leftover, each.route, each.identity);
  };
  const auto has_namesakes = [](const Attribution& each) {
    return each.thread == nullptr ? each.identity.ends_with('$') : each.thread->is_leaked();
  };
  std::map<std::tuple<LeftoverId, std::string, std::string>, std::set<Token>> tokens;
  for (const Attribution& each : attributions) {
    if (has_namesakes(each)) tokens[kind_of(each)].insert(token_of(each));
  }
  for (Attribution& each : attributions) {
    if (!has_namesakes(each)) continue;
    const std::set<Token>& namesakes = tokens.at(kind_of(each));
    size_t number = 1;
    for (auto token = namesakes.begin(); *token != token_of(each) && number < kMostNamesakes;
         ++token)
      ++number;
    if (each.thread == nullptr && contains(std::get<1>(token_of(each)), "$$Lambda")) {
      each.namesake = static_cast<int>(number);
      each.namesakes = static_cast<int>(std::min(namesakes.size(), kMostNamesakes));
    }
    if (number > 1) each.identity += fmt::format(" #{}", number);
  }
}

// Gives one identity to the culprits in a cache, and to those that are too many to be fixed one by
// one. A field whose entries describe classes is a cache, however few they are.
void merge_crowds(std::vector<Attribution>& attributions) {
  std::set<std::string> describing_classes;
  for (const Attribution& each : attributions) {
    if (each.is_class_object && each.diagnosis->entry_class != kNoClass)
      describing_classes.insert(each.route);
  }
  std::map<std::string, std::map<std::string, std::set<LeftoverId>>> held_by_route;
  for (const Attribution& each : attributions)
    held_by_route[each.route][each.identity].insert(each.diagnosis->leftover);
  std::map<std::string_view, std::set<LeftoverId>> with_passing_names;
  for (const auto& [route, identities] : held_by_route) {
    for (const auto& [identity, held] : identities) {
      if (held.size() == 1) with_passing_names[route].insert(*held.begin());
    }
  }
  for (Attribution& each : attributions) {
    const auto& identities = held_by_route.at(each.route);
    const bool may_be_cache =
        each.thread == nullptr &&
        (!each.diagnosis->is_jdk_suspect || each.diagnosis->cause() == Cause::kClassValue);
    const bool is_cache = may_be_cache && (identities.size() > kMostCulpritsOfAField ||
                                           describing_classes.contains(each.route));
    const bool is_passing = identities.at(each.identity).size() == 1 &&
                            with_passing_names[each.route].size() >= kLeastPassingNames;
    if (is_cache || is_passing) each.identity = kVariousCulprits;
  }
}

}  // namespace

Attribution attribute_plainly(const Graph& graph, const Diagnosis& diagnosis) {
  Attribution attribution{
      .diagnosis = &diagnosis, .route = diagnosis.route, .finding = diagnosis.route};
  blame_object(graph, end_of(diagnosis.trail), attribution);
  return attribution;
}

std::vector<Attribution> attribute(const Graph& graph, std::span<const Diagnosis* const> diagnoses,
                                   const ThreadProfiles& threads, const Leftovers& leftovers) {
  std::vector<Attribution> attributions;
  std::map<NodeId, NodeId> wrapped;
  for (const Diagnosis* diagnosis : diagnoses) {
    Attribution& attribution = attributions.emplace_back(attribute_plainly(graph, *diagnosis));
    const auto thread = threads.find(diagnosis->thread);
    if (thread != threads.end() && is_thread_to_fix(*diagnosis, thread->second)) {
      blame_thread(graph, leftovers, thread->second, attribution);
    } else {
      const auto [entry, is_new] = wrapped.try_emplace(registration_of(graph, *diagnosis));
      if (is_new) entry->second = wrapped_in(graph, entry->first, leftovers);
      blame_registration(graph, entry->second, attribution);
    }
  }
  join_trails_without_culprit(attributions);
  number_namesakes(attributions, graph);
  merge_crowds(attributions);
  for (Attribution& each : attributions) {
    const Diagnosis& diagnosis = *each.diagnosis;
    each.finding = each.thread != nullptr
                       ? "thread " + each.identity
                       : fmt::format("{} {} {}", name_of(diagnosis.cause()),
                                     diagnosis.portable_suspect(), each.identity);
  }
  return attributions;
}

}  // namespace leakloop::pins
