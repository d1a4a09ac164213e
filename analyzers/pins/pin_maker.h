#pragma once

#include <map>
#include <span>
#include <vector>

#include "analyzers/pins/culprits.h"
#include "analyzers/pins/site_search.h"

namespace leakloop::pins {

// A pin, with the leftovers of one family that it holds.
struct MadePin {
  FamilyId family = kNoFamily;
  Pin pin;
  std::string route;
  std::vector<LeftoverId> held;
  std::map<LeftoverId, RootedPath> paths;  // To each of those, on request.
};

// Makes a pin of the attributions that share their family, their route and their culprit.
class PinMaker {
 public:
  PinMaker(const heap::Graph& graph, const heap::Roots& roots, const Leftovers& leftovers,
           TrailFinder& trails)
      : graph_(graph), roots_(roots), leftovers_(leftovers), trails_(trails) {}

  struct Made {
    std::vector<MadePin> pins;  // Those that hold more come first. They have no sites yet.
    std::vector<SiteQuestion> questions;
  };

  Made make(std::span<const Attribution> attributions, bool with_each_path);

 private:
  struct Draft {
    std::vector<const Attribution*> attributions;
    const Attribution* shown = nullptr;
    MadePin made;
  };

  void fill(Draft& draft);
  void add_each_path(Draft& draft);
  std::vector<PathStep> path_of(const Diagnosis& diagnosis);

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  const Leftovers& leftovers_;
  TrailFinder& trails_;
};

}  // namespace leakloop::pins
