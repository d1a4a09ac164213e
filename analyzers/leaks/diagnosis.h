#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analyzers/leaks/families.h"
#include "analyzers/leaks/keys.h"
#include "analyzers/leaks/trail.h"

namespace leakloop::leaks {

// One trail into a loader's world, and what it means.
struct Diagnosis {
  heap::LoaderId loader = heap::kBootLoader;
  Trail trail;
  const Cause* cause = nullptr;
  std::string suspect;
  heap::ClassId suspect_class = heap::kNoClass;
  const Link* class_value = nullptr;  // The field that holds the ClassValue to blame, if any.
  std::string route;                  // Equal for the trails that one fix removes.
};

// Names the cause and the suspect field of each trail. Trails that tell the same story about the
// same loader yield one diagnosis.
class Diagnostician {
 public:
  Diagnostician(const heap::Graph& graph, const Families& families, TrailFinder& trails,
                std::function<bool(heap::LoaderId)> is_suspect);

  // `entries` cross into the worlds of loaders; `root_entries` start in them.
  std::vector<Diagnosis> diagnose(std::span<const heap::Edge> entries,
                                  std::span<const heap::Origin> root_entries);

 private:
  struct Match {
    const Cause* cause;
    size_t hop;  // The marked one; the number of hops for a mark that is no field.
  };

  size_t start_of_story(const Diagnosis& diagnosis) const;
  std::vector<std::string> marks_beside_fields(const Diagnosis& diagnosis, size_t start) const;
  bool runs_code_of(const heap::Thread& thread, heap::LoaderId loader) const;
  void name_suspect(Diagnosis& diagnosis, size_t start, Match match) const;
  void explain(Diagnosis& diagnosis) const;
  void name_class_values(std::vector<Diagnosis>& diagnoses);

  const heap::Graph& graph_;
  const Families& families_;
  TrailFinder& trails_;
  std::function<bool(heap::LoaderId)> is_suspect_;
  KeyHolders key_holders_;
};

}  // namespace leakloop::leaks
