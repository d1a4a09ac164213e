#pragma once

#include <string>
#include <vector>

#include "analyzers/pins/entry_classes.h"
#include "analyzers/pins/keys.h"
#include "analyzers/pins/leftovers.h"
#include "analyzers/pins/trail.h"

namespace leakloop::pins {

// A field that holds more kinds of thing than this is a cache, and no list of listeners.
constexpr size_t kMostCulpritsOfAField = 100;

// One trail into a leftover, and what it means.
struct Diagnosis {
  LeftoverId leftover = kNoLeftover;
  Trail trail;
  // The hops before this one only say how a class or another leftover is held.
  size_t first_telling_hop = 0;
  const Mechanism* mechanism = nullptr;

  std::string suspect;
  heap::ClassId suspect_class = heap::kNoClass;
  size_t suspect_hop = 0;  // The number of hops, if the root itself is the suspect.
  bool is_jdk_suspect = true;
  // The field that holds the ThreadLocal or ClassValue under which the trail's value is stored.
  const Link* key_holder = nullptr;
  heap::ClassId entry_class = heap::kNoClass;  // Of the trail's first entry; see entry_classes.h.

  heap::NodeId thread = heap::kNull;  // The live or virtual thread that the trail starts in.
  std::string route;                  // Equal for the trails that go through the same holder.

  Cause cause() const { return mechanism->cause; }

  // What a fingerprint calls the suspect.
  std::string portable_suspect() const;
};

// Names the cause and the suspect field of each trail. Trails that take the same links to the same
// class of the same leftover yield one diagnosis.
class Diagnostician {
 public:
  Diagnostician(const heap::Graph& graph, const heap::Roots& roots, const Leftovers& leftovers,
                TrailFinder& trails);

  // `entries` cross into leftovers; `root_entries` start in them.
  std::vector<Diagnosis> diagnose(std::span<const heap::Edge> entries,
                                  std::span<const heap::Origin> root_entries);

 private:
  struct Match {
    const Mechanism* mechanism;
    size_t hop;  // The marked one; the number of hops for a mark that is no field.
  };

  size_t first_telling_hop(const Diagnosis& diagnosis) const;
  heap::NodeId thread_of(const Diagnosis& diagnosis) const;
  bool runs_code_of(const heap::Thread& thread, LeftoverId leftover) const;
  std::vector<std::string_view> marks_beside_fields(const Diagnosis& diagnosis) const;
  Match match_mechanism(const Diagnosis& diagnosis) const;
  void name_suspect(Diagnosis& diagnosis, Match match) const;
  void add_twin_fields(std::vector<Diagnosis>& diagnoses);
  void name_key_holders(std::vector<Diagnosis>& diagnoses);

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const Leftovers& leftovers_;
  TrailFinder& trails_;

  KeyHolders key_holders_;
  EntryClasses entry_classes_;
};

}  // namespace leakloop::pins
