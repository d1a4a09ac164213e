#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "analyzers/heap/roots.h"
#include "analyzers/heap/search.h"
#include "analyzers/model/dump_findings.h"
#include "analyzers/pins/mechanisms.h"

namespace leakloop::pins {

// A field or another kind of edge. Equal names are one link, whichever loader defined the class.
struct Link {
  enum class Rank : uint8_t {
    kInternal,   // Part of a collection.
    kJdk,        // Or no field at all.
    kGenerated,  // A variable that a lambda, an inner class or a proxy captured.
    kContainer,  // Part of a list or map that a person wrote.
    kOwn,        // A person declared it outside the JDK.
  };

  std::string name;
  Rank rank = Rank::kJdk;
  heap::ClassId declarer = heap::kNoClass;
  const Mechanism* mechanism = nullptr;  // The one that this link marks.

  bool is_in_container() const { return rank == Rank::kInternal || rank == Rank::kContainer; }
};

// Whether a path that takes `link` again after `between` has come to a second list or map of one
// class, which lies in an element of the first.
inline bool is_of_inner_container(const Link& link, const Link& between) {
  return link.rank == Link::Rank::kContainer && between.rank == Link::Rank::kOwn;
}

struct Hop {
  heap::Edge edge;
  const Link* link = nullptr;
  int64_t repeats = 1;
};

// A path from a root with its loops cut out, so that it is short however long the path is.
struct Trail {
  heap::Origin origin;
  std::vector<Hop> hops;
};

// Reads trails off a search.
class TrailFinder {
 public:
  // Whether the way to an inner container is cut out like a loop. That leaves the outermost one,
  // which is what holds a leftover; but for plain objects, each container is a holder of its own.
  enum class InnerContainers : uint8_t { kCutOut, kKept };

  // A trail starts at the last class object that `is_settled`: what holds it is beside the point.
  TrailFinder(const heap::Graph& graph, const heap::Roots& roots, const heap::Search& search,
              std::function<bool(heap::NodeId)> is_settled,
              InnerContainers inner_containers = InnerContainers::kCutOut);

  Trail trail_to(heap::NodeId node);

  // The trail to `edge.from`, and on over each field that makes the edge.
  std::vector<Trail> trails_over(heap::Edge edge);

  const Link& link_of(heap::Edge edge);
  const Link& link_at(heap::NodeId node, uint32_t slot);

  // One for each field that makes the edge.
  std::vector<const Link*> links_of(heap::Edge edge);

  // For when the search has given nodes other parents.
  void forget_trails() { remembered_.clear(); }

 private:
  bool starts_trail(heap::NodeId node) const;
  void append(Trail& trail, Hop hop) const;

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const heap::Search& search_;
  std::function<bool(heap::NodeId)> is_settled_;
  InnerContainers inner_containers_;
  std::map<std::string, Link> links_;
  boost::unordered_flat_map<uint64_t, const Link*> links_by_slot_;
  boost::unordered_flat_map<heap::NodeId, Trail> remembered_;
};

heap::NodeId end_of(const Trail& trail);

// The step of a path that starts in a thread of the leaked code's own class.
constexpr std::string_view kLiveThread = "<live thread>";

// The trail as reports show it, with each collection's internals as one step.
std::vector<PathStep> steps_of(const heap::Graph& graph, const Trail& trail);

}  // namespace leakloop::pins
