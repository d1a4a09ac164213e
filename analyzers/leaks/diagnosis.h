#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analyzers/leaks/entry_classes.h"
#include "analyzers/leaks/families.h"
#include "analyzers/leaks/keys.h"
#include "analyzers/leaks/trail.h"

namespace leakloop::leaks {

using LoaderTest = std::function<bool(heap::LoaderId)>;

// One trail into a loader's world, and what it means.
struct Diagnosis {
  heap::LoaderId loader = heap::kBootLoader;
  Trail trail;
  // The hops before this one only say how a class or another loader is held.
  size_t first_telling_hop = 0;
  const Cause* cause = nullptr;

  std::string suspect;
  heap::ClassId suspect_class = heap::kNoClass;
  size_t suspect_hop = 0;  // The number of hops, if the root itself is the suspect.
  bool is_jdk_suspect = true;
  // The field that holds the ThreadLocal or ClassValue under which the trail's value is stored.
  const Link* key_holder = nullptr;
  heap::ClassId entry_class = heap::kNoClass;  // Of the trail's first entry; see entry_classes.h.

  heap::NodeId thread = heap::kNull;  // The live or virtual thread that the trail starts in.
  std::string route;                  // Equal for the trails that go through the same holder.

  // What a fingerprint calls the suspect.
  std::string portable_suspect() const;
};

// Names the cause and the suspect field of each trail. Trails that take the same links to the same
// class of the same loader yield one diagnosis.
class Diagnostician {
 public:
  Diagnostician(const heap::Graph& graph, const heap::Roots& roots, const Families& families,
                TrailFinder& trails, LoaderTest is_old);

  // `entries` cross into the worlds of loaders; `root_entries` start in them.
  std::vector<Diagnosis> diagnose(std::span<const heap::Edge> entries,
                                  std::span<const heap::Origin> root_entries);

 private:
  struct Match {
    const Cause* cause;
    size_t hop;  // The marked one; the number of hops for a mark that is no field.
  };

  size_t first_telling_hop(const Diagnosis& diagnosis) const;
  heap::NodeId thread_of(const Diagnosis& diagnosis) const;
  bool runs_code_of(const heap::Thread& thread, heap::LoaderId loader) const;
  std::vector<std::string_view> marks_beside_fields(const Diagnosis& diagnosis) const;
  Match match_cause(const Diagnosis& diagnosis) const;
  void name_suspect(Diagnosis& diagnosis, Match match) const;
  void add_twin_fields(std::vector<Diagnosis>& diagnoses);
  void name_key_holders(std::vector<Diagnosis>& diagnoses);

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const Families& families_;
  TrailFinder& trails_;
  LoaderTest is_old_;
  KeyHolders key_holders_;
  EntryClasses entry_classes_;
};

}  // namespace leakloop::leaks
