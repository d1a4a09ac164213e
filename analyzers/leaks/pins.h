#pragma once

#include <map>
#include <set>
#include <span>
#include <vector>

#include "analyzers/leaks/culprits.h"
#include "analyzers/leaks/site_search.h"

namespace leakloop::leaks {

// Guesses which loaders of one family are still in use, for a dump that comes with no lives.
//
// A host refers to the generation in use through a field that holds no other, while a leak's field
// holds many. So the diagnoses are grouped by route, and a route counts as the host's if it holds
// one or two loaders of which none is stale. Plain fields are preferred: a thread or a registry may
// hold a single loader because that one has leaked.
std::set<heap::LoaderId> guess_in_use(std::span<const Diagnosis* const> diagnoses,
                                      const Families& families);

HeldLoader held_loader(heap::LoaderId loader, const Families& families);

using HoldingsByFamily = std::map<const LoaderFamily*, std::vector<Holding>>;

// Makes a pin of the attributions that share their family, their route and their culprit.
class PinMaker {
 public:
  PinMaker(const heap::Graph& graph, const heap::Roots& roots, const Families& families,
           TrailFinder& trails)
      : graph_(graph), roots_(roots), families_(families), trails_(trails) {}

  struct Made {
    HoldingsByFamily holdings;  // Those with more loaders come first. They have no sites yet.
    std::vector<SiteQuestion> questions;
  };

  // With `with_each_path`, a holding has a path to each of its loaders.
  Made make(std::span<const Attribution> attributions, bool with_each_path = false);

 private:
  struct Draft {
    std::vector<const Attribution*> attributions;
    const Attribution* shown = nullptr;
    Holding holding;
  };

  void fill(Draft& draft);
  void add_each_path(Draft& draft);
  std::vector<PathStep> path_of(const Diagnosis& diagnosis);

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const Families& families_;
  TrailFinder& trails_;
};

}  // namespace leakloop::leaks
