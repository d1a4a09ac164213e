#include "analyzers/heap/flow/semi_nca.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "analyzers/heap/flow/depth_first.h"
#include "analyzers/heap/flow/growing_tree.h"
#include "support/progress.h"

namespace leakloop::flow {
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

// The tree is a depth-first one, and the arcs are sorted by target.
FlatArray<Number> find_semidominators(const FlowGraph& tree) {
  FlatArray<Number> semis(tree.size());
  Forest forest(tree.size());
  const FlatArray<Arc>& arcs = tree.arcs;
  size_t left = arcs.size();
  for (Number number = tree.size() - 1; number > 0; --number) {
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
    if (number % kProgressStep == 0)
      report_progress("dominators", tree.size() - number, tree.size());
  }
  return semis;
}

FlatArray<Number> find_immediate_dominators(const FlowGraph& tree) {
  const FlatArray<Number> semis = find_semidominators(tree);
  GrowingTree dominators(tree.size());
  for (Number number = 1; number < tree.size(); ++number) {
    dominators.add(number, tree.parents[number],
                   [&](Number above) { return above <= semis[number]; });
  }
  return std::move(dominators).parents();
}

}  // namespace

void finish_with_semi_nca(FlowGraph& graph) {
  const DepthFirstPart part = search_depth_first(graph);
  graph.arcs = {};
  const FlatArray<Number> dominators = find_immediate_dominators(part.graph);
  for (Number number = 1; number < part.graph.size(); ++number) {
    graph.parents[part.originals[number]] = part.originals[dominators[number]];
  }
}

}  // namespace leakloop::flow
