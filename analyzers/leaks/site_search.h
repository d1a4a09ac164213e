#pragma once

// Finds the line behind a finding. A dump says where each class came from, so its class file can be
// read. A question needs nothing of the heap's search, so it can be answered once that is gone.

#include <span>
#include <string>
#include <vector>

#include "analyzers/classes/sites.h"
#include "analyzers/leaks/code_places.h"
#include "analyzers/leaks/culprits.h"

namespace leakloop::leaks {

// What to look for, and where.
struct SiteQuestion {
  std::string finding;  // Its fingerprint.
  classes::Clues clues;
  std::vector<heap::ClassId> centres;  // The classes of the culprit and of the field.
  heap::LoaderId loader = heap::kBootLoader;
  bool looks_far = true;  // If not, only the classes that are nested with the centres are read.
};

SiteQuestion site_question(const heap::Graph& graph, const Attribution& attribution);

// Gives the pins of each question's finding their sites, or says why they have none. It changes
// nothing of the families but their pins.
void add_sites(const heap::Graph& graph, const CodePlaces& places,
               std::span<const SiteQuestion> questions, std::span<Family> families);

}  // namespace leakloop::leaks
