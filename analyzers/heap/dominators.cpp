// The Semi-NCA algorithm of Georgiadis, on flat arrays and without recursion.

#include "analyzers/heap/dominators.h"

#include <algorithm>
#include <utility>

#include "analyzers/heap/depth_first.h"
#include "analyzers/support/progress.h"

namespace leakloop::heap {
namespace {

constexpr size_t kLookAhead = 16;
constexpr size_t kProgressStep = 65536;

// The nodes whose semidominator is known. This is the balanced forest of Lengauer and Tarjan:
// with path compression alone, a deep tree costs ten cache misses a query.
class Forest {
 public:
  explicit Forest(Number size) : links_(size), spines_(size) {
    for (Number number = 1; number < size; ++number) {
      links_[number].lowest = number;
      spines_[number].size = 1;
    }
  }

  [[gnu::always_inline]] void prefetch(Number number) const { links_.prefetch(number); }
  [[gnu::always_inline]] void prefetch_ancestor(Number number) const {
    links_.prefetch(links_[number].ancestor);
  }

  // The lowest semidominator among the linked ancestors of `number`, itself included.
  Number lowest_semi(Number number) {
    if (links_[number].ancestor == kNone) return links_[number].lowest;
    for (; links_[links_[number].ancestor].ancestor != kNone; number = links_[number].ancestor) {
      path_.push_back(number);
    }
    Link link = links_[number];
    for (; !path_.empty(); path_.pop_back()) {
      link.lowest = std::min(link.lowest, links_[path_.back()].lowest);
      links_[path_.back()] = link;
    }
    return std::min(link.lowest, links_[link.ancestor].lowest);
  }

  void link(Number number, Number semi, Number parent) {
    Number top = merge_those_above(semi, number);
    if (parent == kNone) return;
    spines_[parent].size += spines_[number].size;
    if (spines_[parent].size < 2 * uint64_t{spines_[number].size}) {
      std::swap(top, spines_[parent].next);
    }
    for (; top != kNone; top = spines_[top].next) links_[top].ancestor = parent;
  }

 private:
  static constexpr Number kNone = 0;  // The artificial root takes no part.

  struct Link {
    Number ancestor;
    Number lowest;  // The lowest semidominator on the way there.
  };

  // A tree is kept as a list of balanced ones, whose lowest semidominators fall along the list.
  struct Spine {
    Number next;
    uint32_t size;  // Of this one and all after it.
  };

  // Merges the trees at the head of a list that `semi` undercuts, and returns the new head.
  Number merge_those_above(Number semi, Number head) {
    links_[head].lowest = semi;
    for (Number next = spines_[head].next; semi < links_[next].lowest; next = spines_[head].next) {
      const Number after = spines_[next].next;
      if (uint64_t{spines_[head].size} + spines_[after].size >= 2 * uint64_t{spines_[next].size}) {
        links_[next].ancestor = head;
        spines_[head].next = after;
      } else {
        spines_[next].size = spines_[head].size;
        head = links_[head].ancestor = next;
      }
    }
    links_[head].lowest = semi;
    return head;
  }

  FlatArray<Link> links_;
  FlatArray<Spine> spines_;
  std::vector<Number> path_;
};

FlatArray<Number> find_semidominators(const DepthFirstTree& tree) {
  FlatArray<Number> semis(tree.size);
  Forest forest(tree.size);
  const FlatArray<Arc>& arcs = tree.other_arcs;
  size_t left = arcs.size();
  for (Number number = tree.size - 1; number > 0; --number) {
    Number semi = tree.parents[number];
    for (; left > 0 && arcs[left - 1].to == number; --left) {
      if (left > 2 * kLookAhead) {
        forest.prefetch(arcs[left - 2 * kLookAhead].from);
        forest.prefetch_ancestor(arcs[left - kLookAhead].from);
      }
      semi = std::min(semi, forest.lowest_semi(arcs[left - 1].from));
    }
    semis[number] = semi;
    forest.link(number, semi, tree.parents[number]);
    if (number % kProgressStep == 0) report_progress("dominators", tree.size - number, tree.size);
  }
  return semis;
}

// Turns each parent into the immediate dominator.
void find_dominators(DepthFirstTree& tree) {
  const FlatArray<Number> semis = find_semidominators(tree);
  tree.other_arcs = {};
  for (Number number = 1; number < tree.size; ++number) {
    Number& dominator = tree.parents[number];
    while (dominator > semis[number]) dominator = tree.parents[dominator];
  }
}

}  // namespace

DominatorTree::DominatorTree(const Graph& graph, std::span<const NodeId> roots) {
  DepthFirstTree tree = search_depth_first(graph, roots);
  find_dominators(tree);
  numbers_ = std::move(tree.numbers);

  // A dominator has a lower number, so one pass up counts subtrees and one down places them.
  FlatArray<uint32_t> sizes(tree.size);
  for (Number number = tree.size - 1; number > 0; --number) {
    sizes[tree.parents[number]] += sizes[number] + 1;
  }
  entries_ = FlatArray<Entry>(tree.size);
  entries_[0].end = tree.size;
  FlatArray<Place>& next_free = sizes;  // Each count is used once, and then makes way.
  next_free[0] = 1;
  places_ = std::move(tree.parents);  // So does each dominator.
  for (Number number = 1; number < tree.size; ++number) {
    const Number dominator = places_[number];
    const Place place = places_[number] = next_free[dominator];
    next_free[dominator] += sizes[number] + 1;
    entries_[place] = {tree.nodes[number], place + sizes[number] + 1,
                       uint64_t{tree.shallow_words[number]} * 8};
    next_free[number] = place + 1;
  }

  // Sums from each place to the last; a subtree's size is the difference of two.
  for (Place place = tree.size - 1; place > 0; --place) {
    entries_[place - 1].retained += retained(place);
  }
  for (Place place = 0; place < tree.size; ++place) {
    if (end(place) < tree.size) entries_[place].retained -= retained(end(place));
  }
}

std::vector<DominatorTree::Place> DominatorTree::largest_children(Place place, size_t most) const {
  const auto is_larger = [&](Place a, Place b) {
    return std::pair(retained(b), node(a)) < std::pair(retained(a), node(b));
  };
  std::vector<Place> largest;  // A heap, with the smallest on top.
  for (Place child = place + 1; child < end(place) && most > 0; child = end(child)) {
    if (largest.size() == most) {
      if (!is_larger(child, largest.front())) continue;
      std::ranges::pop_heap(largest, is_larger);
      largest.pop_back();
    }
    largest.push_back(child);
    std::ranges::push_heap(largest, is_larger);
  }
  std::ranges::sort_heap(largest, is_larger);
  return largest;
}

size_t DominatorTree::child_count(Place place) const {
  size_t count = 0;
  for (Place child = place + 1; child < end(place); child = end(child)) ++count;
  return count;
}

std::vector<uint64_t> DominatorTree::retained_by_group(
    size_t groups, const std::function<size_t(NodeId)>& group_of) const {
  std::vector<uint64_t> sizes(groups);
  std::vector<Place> counted_until(groups);
  for (Place place = 1; place < end(0); ++place) {
    const size_t group = group_of(node(place));
    if (place < counted_until[group]) continue;
    sizes[group] += retained(place);
    counted_until[group] = end(place);
  }
  return sizes;
}

}  // namespace leakloop::heap
