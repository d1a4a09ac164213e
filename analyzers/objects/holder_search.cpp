#include "analyzers/objects/holder_search.h"

#include <algorithm>
#include <map>
#include <utility>

#include "analyzers/heap/edges_between.h"
#include "analyzers/objects/entries.h"
#include "analyzers/objects/single_objects.h"
#include "analyzers/objects/thread_stocks.h"
#include "analyzers/pins/limit_search.h"

namespace leakloop::objects {
namespace {

using namespace heap;

// The holders after these have the fewest objects, and are left out.
constexpr size_t kMostHolders = 25;

class GivenObjects : public SingleObjects {
 public:
  explicit GivenObjects(const Bitmap& objects) : objects_(objects) {}

  pins::LeftoverId at(NodeId node) const override {
    return objects_.test(node) ? pins::LeftoverId{node} : pins::kNoLeftover;
  }
  bool is_old(pins::LeftoverId leftover) const override { return leftover != pins::kNoLeftover; }
  pins::FamilyId family_of(pins::LeftoverId leftover) const override {
    return is_old(leftover) ? pins::FamilyId() : pins::kNoFamily;
  }

 private:
  const Bitmap& objects_;
};

Bitmap nodes_of_classes(const LiveHeap& heap, const HolderSearch::ClassFilter& is_wanted) {
  const Graph& graph = heap.graph;
  Bitmap classes(graph.classes().size());
  for (uint32_t index = 0; index < graph.classes().size(); ++index) {
    if (is_wanted(graph.classes()[ClassId{index}].name)) classes.set(index);
  }
  Bitmap nodes(graph.node_limit());
  heap.nodes.for_each([&](NodeId node) {
    const ClassId as_class = graph.class_at(node);
    if (classes.test(index_of(as_class == kNoClass ? graph.class_of(node) : as_class)))
      nodes.set(node);
  });
  return nodes;
}

}  // namespace

// Static fields come first, as they do for routes.
HolderSearch::HolderSearch(LiveHeap& heap, std::span<const NodeId> objects, ClassFilter is_ignored)
    : heap_(heap),
      is_ignored_(std::move(is_ignored)),
      objects_(heap.graph.node_limit()),
      ignored_(nodes_of_classes(heap, is_ignored_)),
      search_(heap.graph),
      trails_(heap.graph, heap.roots, search_, [](NodeId) { return true; }) {
  for (const NodeId node : objects) objects_.set(node);
  for (const LoaderId loader : heap.old_loaders) search_.gate(loader);
  std::vector<NodeId> avoided(objects.begin(), objects.end());
  ignored_.for_each([&](NodeId node) { avoided.push_back(node); });
  std::vector<NodeId> avoided_at_first = avoided;
  for (const Thread* thread : heap.threads) avoided_at_first.push_back(thread->node);
  for (const Origin::Kind last :
       {Origin::Kind::kClass, Origin::Kind::kThread, Origin::Kind::kOther}) {
    std::vector<Edge> starts;
    for (const Origin& origin : heap.roots.all()) {
      if (origin.kind <= last && !this->is_ignored(origin)) starts.push_back({kNull, origin.node});
    }
    search_.explore_around(last == Origin::Kind::kClass ? avoided_at_first : avoided, starts);
  }
  outside_ = search_.passed();
}

// The JDK's frames above those of ignored code, as of reflection, only pass its objects on.
bool HolderSearch::is_ignored(const Origin& origin) const {
  if (origin.frame == nullptr) return false;
  const StackFrame* end = std::to_address(origin.thread->frames.end());
  const StackFrame* own = std::find_if(
      origin.frame, end, [&](const StackFrame& frame) { return is_own_code(heap_.graph, frame); });
  return own != end && is_ignored_(own->method);
}

std::vector<pins::Diagnosis> HolderSearch::diagnose(const pins::Leftovers& leftovers,
                                                    const std::set<NodeId>& ended) {
  std::vector<Origin> root_entries;
  std::ranges::copy_if(
      heap_.roots.all(), std::back_inserter(root_entries),
      [&](const Origin& origin) { return objects_.test(origin.node) && !is_ignored(origin); });
  std::vector<pins::Diagnosis> diagnoses =
      pins::Diagnostician(heap_.graph, heap_.roots, leftovers, trails_)
          .diagnose(edges_between(heap_.graph, outside_, objects_), root_entries);
  std::erase_if(diagnoses, [&](const pins::Diagnosis& diagnosis) {
    return ended.contains(diagnosis.thread) ||
           std::ranges::any_of(diagnosis.trail.hops, [&](const pins::Hop& hop) {
             return is_value_of_passing_key(heap_, hop.edge);
           });
  });
  return diagnoses;
}

// A thread that runs ignored code is the one that runs the tests. What it has in a ThreadLocal or a
// local is the thing to fix, and not the thread.
const Thread* HolderSearch::thread_to_end(const pins::Diagnosis& diagnosis) const {
  const Thread* thread = heap_.roots.thread_at(diagnosis.thread);
  if (thread == nullptr || diagnosis.cause() == Cause::kThreadLocal) return nullptr;
  const auto is_of_runner = [&](const StackFrame& frame) { return is_ignored_(frame.method); };
  return std::ranges::any_of(thread->frames, is_of_runner) ? nullptr : thread;
}

Blame HolderSearch::blame_threads_of(std::span<const pins::Diagnosis* const> diagnoses) {
  std::map<int64_t, NodeId> by_id;
  for (const pins::Diagnosis* each : diagnoses) by_id[thread_to_end(*each)->id] = each->thread;
  std::vector<NodeId> threads;
  threads.reserve(by_id.size());
  for (const auto& [id, node] : by_id) threads.push_back(node);
  const pins::Trail& trail = diagnoses.front()->trail;
  const Stock stock =
      stock_of_threads(heap_, kind_of(heap_, *thread_to_end(*diagnoses.front())), threads);
  Blame result = blame(heap_, stock, {});
  result.pin.root = heap_.roots.describe(trail.origin);
  result.pin.path = pins::steps_of(heap_.graph, trail);
  result.pin.pile = {
      stock.tally.route, stock.unit, stock.tally.entries, {.threads = stock.tally.entries}};
  return result;
}

int64_t HolderSearch::bytes_kept_by(std::span<const NodeId> objects) const {
  Bitmap left = heap_.nodes.without(outside_).without(ignored_).without(objects_);
  int64_t bytes = 0;
  for (std::vector<NodeId> next(objects.begin(), objects.end()); !next.empty();) {
    const NodeId node = next.back();
    next.pop_back();
    bytes += static_cast<int64_t>(heap_.graph.shallow_size(node));
    heap_.graph.for_each_strong(node, [&](NodeId target) {
      if (!left.test(target)) return;
      left.reset(target);
      next.push_back(target);
    });
  }
  return bytes;
}

std::vector<HolderSearch::Found> HolderSearch::find(limits::Inquiry& inquiry,
                                                    const std::set<NodeId>& ended) {
  struct Group {
    std::vector<const pins::Diagnosis*> diagnoses;
    std::set<NodeId> objects;
  };
  const GivenObjects leftovers(objects_);
  const std::vector<pins::Diagnosis> diagnoses = diagnose(leftovers, ended);
  std::map<std::string, Group> by_holder;
  for (const pins::Diagnosis& each : diagnoses) {
    const Thread* thread = thread_to_end(each);
    Group& group = by_holder[thread == nullptr ? each.route : kind_of(heap_, *thread)];
    group.diagnoses.push_back(&each);
    group.objects.insert(end_of(each.trail));
  }
  std::vector<Group> groups;
  groups.reserve(by_holder.size());
  for (auto& [name, group] : by_holder) groups.push_back(std::move(group));
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Group& group) { return group.objects.size(); });
  groups.resize(std::min(groups.size(), kMostHolders));

  std::vector<Found> all;
  for (Group& group : groups) {
    // A path through a thread's fields says more than one from its stack.
    std::ranges::stable_sort(group.diagnoses, {}, [](const pins::Diagnosis* each) {
      return std::pair(each->trail.origin.kind, each->trail.hops.size());
    });
    const pins::Diagnosis& shown = *group.diagnoses.front();
    Found& found = all.emplace_back(Found{.objects = {group.objects.begin(), group.objects.end()}});
    Pile pile{.count = std::ssize(found.objects)};
    if (thread_to_end(shown) != nullptr) {
      found.blame = blame_threads_of(group.diagnoses);
      found.holder = shown.thread;
      pile = found.blame.pin.pile.value_or(pile);
    } else {
      found.blame = blame_way(heap_, shown);
      if (shown.suspect_hop < shown.trail.hops.size())
        found.holder = shown.trail.hops[shown.suspect_hop].edge.to;
      found.blame.pin.limit =
          inquiry.answer(pins::question_about(heap_.graph, search_, leftovers, group.diagnoses));
    }
    pile.cost.heap_bytes = bytes_kept_by(found.objects);
    found.blame.pin.pile = pile;
  }
  return all;
}

}  // namespace leakloop::objects
