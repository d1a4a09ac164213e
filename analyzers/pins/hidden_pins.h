#pragma once

// A search gives each object one path. Where two holders share an object on the way to a leftover,
// as two threads share a ProtectionDomain, the second holder stays hidden until the first is fixed.
// So the pins that are known are cut, and whatever still reaches the leftovers is diagnosed, until
// nothing does.

#include <vector>

#include "analyzers/heap/severance.h"
#include "analyzers/pins/diagnosis.h"

namespace leakloop::pins {

struct HiddenPinSearch {
  const heap::Graph& graph;
  const heap::Roots& roots;
  heap::Severance severance;  // Of the part of the heap that lies outside the old leftovers.
  TrailFinder& trails;
  Diagnostician& diagnostician;
  const Leftovers& leftovers;

  // Adds the hidden pins to the known ones.
  void complete(std::vector<Diagnosis>& pins);
};

}  // namespace leakloop::pins
