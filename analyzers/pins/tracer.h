#pragma once

// Finds what holds some objects. It is given the leftovers, and a search that has come up to them.
// Its steps are taken in the order in which they stand here.

#include <span>
#include <vector>

#include "analyzers/pins/pin_maker.h"

namespace leakloop::pins {

class Tracer {
 public:
  Tracer(const heap::Graph& graph, const heap::Roots& roots, heap::Search& search,
         const Leftovers& leftovers);

  // Names the cause and the suspect of each way into a leftover. `entries` cross into one, and
  // `root_entries` start in one.
  std::vector<Diagnosis> diagnose(std::span<const heap::Edge> entries,
                                  std::span<const heap::Origin> root_entries = {});

  // Adds the ways that the known ones hide. `outside` is what is strongly reachable without
  // entering an old leftover.
  void add_hidden(std::vector<Diagnosis>& diagnoses, const Bitmap& outside);

  // Gives each diagnosis its culprit and its finding. The result holds until the next call.
  std::vector<Attribution> attribute(std::span<const Diagnosis* const> diagnoses);

  // With `with_each_path`, a pin has a path to each of its leftovers.
  PinMaker::Made make_pins(std::span<const Attribution> attributions, bool with_each_path = false);

 private:
  const heap::Graph& graph_;
  const heap::Roots& roots_;
  heap::Search& search_;
  const Leftovers& leftovers_;
  TrailFinder trails_;
  Diagnostician diagnostician_;
  ThreadProfiles threads_;
};

// The last step gives the pins their sites. It needs neither the tracer nor its search.
void add_sites(const heap::Graph& graph, classes::LoadedClasses& code, PinMaker::Made& made);

// Once the pins have their limits too, this finds out what calls their removers.
void add_remover_calls(const heap::Graph& graph, classes::LoadedClasses& code,
                       PinMaker::Made& made);

}  // namespace leakloop::pins
