#include "analyzers/heap/roots.h"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/heap/objects.h"
#include "analyzers/model/loader_types.h"

namespace leakloop::heap {
namespace {

std::vector<StackFrame> read_stack(const Graph& graph, uint32_t serial) {
  const hprof::Catalog& catalog = graph.dump().catalog();
  std::vector<StackFrame> frames;
  const auto trace = catalog.stack_traces.find(serial);
  if (trace == catalog.stack_traces.end()) return frames;
  for (hprof::Cursor ids = trace->second; !ids.done();) {
    StackFrame& frame = frames.emplace_back();
    const auto record = catalog.frames.find(ids.id());
    if (record == catalog.frames.end()) continue;
    const auto address = catalog.classes_by_serial.find(record->second.class_serial);
    if (address == catalog.classes_by_serial.end()) continue;
    frame.declarer = graph.classes().at_address(address->second);
    if (frame.declarer == kNoClass) continue;
    frame.method = fmt::format("{}.{}", graph.classes()[frame.declarer].name,
                               catalog.name(record->second.method_name));
    frame.file = catalog.name(record->second.source_file);
    frame.line = std::max(0, record->second.line);
  }
  return frames;
}

}  // namespace

bool is_permanent(const Graph& graph, LoaderId loader) {
  const NodeId node = graph.loader(loader).node;
  return loader == kBootLoader || (node != kNull && is_built_in_loader(graph.type_of(node).name));
}

Roots::Roots(const Graph& graph) : graph_(graph) {
  read_threads();
  std::vector<Origin> origins;
  origins.reserve(graph.roots().size());
  for (const Root& root : graph.roots()) origins.push_back(origin_of(root));
  // The JVM holds the platform and application loaders itself, whether or not a record says so.
  for (uint32_t index = 1; index < graph.loaders().size(); ++index) {
    if (!is_permanent(graph, LoaderId{index})) continue;
    for (const ClassId id : graph.loader(LoaderId{index}).classes) {
      if (!graph.classes()[id].is_kept_by_loader) continue;
      origins.push_back({Origin::Kind::kClass, graph.shape(id).class_object});
    }
  }
  std::ranges::stable_sort(origins, {}, &Origin::kind);
  for (const Origin& origin : origins) add(origin);
}

void Roots::read_threads() {
  for (const Root& root : graph_.roots()) {
    if (root.record.tag != hprof::Tag::kRootThread) continue;
    const auto [entry, added] = threads_.try_emplace(root.record.thread_serial);
    if (!added) continue;
    entry->second = {.node = root.node,
                     .id = read_integer(graph_, root.node, "tid").value_or(entry->first),
                     .name = read_string(graph_, follow_fields(graph_, root.node, "name")),
                     .frames = read_stack(graph_, root.record.detail)};
    threads_by_node_[root.node] = &entry->second;
  }
  for (const Root& root : graph_.roots()) {
    const auto thread = threads_.find(root.record.thread_serial);
    if (root.record.tag == hprof::Tag::kRootJavaFrame && thread != threads_.end())
      thread->second.locals.push_back(root.node);
  }
}

Origin Roots::origin_of(const Root& root) const {
  using enum hprof::Tag;
  const hprof::Tag tag = root.record.tag;
  if (tag == kRootStickyClass) return {Origin::Kind::kClass, root.node};
  if (tag == kRootJniGlobal) return {Origin::Kind::kJniGlobal, root.node};
  if (tag == kRootMonitor || tag == kRootUnknown) return {Origin::Kind::kOther, root.node};

  Origin origin{tag == kRootThread ? Origin::Kind::kThread : Origin::Kind::kStack, root.node};
  const auto thread = threads_.find(root.record.thread_serial);
  if (thread == threads_.end()) return origin;
  origin.thread = &thread->second;
  const bool has_frame = tag == kRootJavaFrame || tag == kRootJniLocal;
  if (has_frame && root.record.detail < origin.thread->frames.size()) {
    origin.frame = &origin.thread->frames[root.record.detail];
  }
  return origin;
}

void Roots::add(const Origin& origin) {
  first_by_node_.emplace(origin.node, origins_.size());
  origins_.push_back(origin);
}

void Roots::add_class_value_map(NodeId map) { add({Origin::Kind::kClassValueMap, map}); }

std::vector<NodeId> Roots::nodes() const {
  std::vector<NodeId> nodes;
  nodes.reserve(origins_.size());
  for (const Origin& origin : origins_) nodes.push_back(origin.node);
  return nodes;
}

const Thread* Roots::thread_at(NodeId node) const {
  const auto found = threads_by_node_.find(node);
  return found == threads_by_node_.end() ? nullptr : found->second;
}

const Thread* Roots::thread_out_of_memory() const {
  for (const auto& [serial, thread] : threads_) {
    if (thread.ran_out_of_memory()) return &thread;
  }
  return nullptr;
}

bool Roots::are_names_wiped() const {
  const auto is_blank = [&](const auto& entry) {
    return entry.second.name.empty() && follow_fields(graph_, entry.second.node, "name") != kNull;
  };
  return !threads_.empty() && std::ranges::all_of(threads_, is_blank);
}

void Roots::explore(Search& search) const {
  std::vector<Edge> first;
  std::vector<Edge> second;
  for (const Origin& origin : origins_) {
    (origin.kind <= Origin::Kind::kThread ? first : second).push_back({kNull, origin.node});
  }
  search.explore(first);
  search.explore(second);
}

std::string Roots::describe(const Origin& origin) const {
  const bool is_nameless = origin.thread == nullptr || origin.thread->name.empty();
  const std::string thread =
      is_nameless ? "a thread" : fmt::format("thread \"{}\"", origin.thread->name);
  switch (origin.kind) {
    case Origin::Kind::kClass:
      return describe_node(graph_, origin.node);
    case Origin::Kind::kThread:
      return fmt::format("{} ({})", thread, describe_node(graph_, origin.node));
    case Origin::Kind::kStack:
      return fmt::format("stack of {}{}", thread,
                         origin.frame == nullptr ? "" : ", in " + origin.frame->method);
    case Origin::Kind::kJniGlobal:
      return "JNI global reference";
    case Origin::Kind::kClassValueMap:
      return "a longer-lived class (inferred)";
    default:
      return "the JVM";
  }
}

}  // namespace leakloop::heap
