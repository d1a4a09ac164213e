#pragma once

// Finds the line behind a finding. A dump says where each class came from, so its class file can be
// read. A question needs nothing of the heap's search, so it can be answered once that is gone.

#include <string>
#include <vector>

#include "analyzers/classes/loaded_classes.h"
#include "analyzers/classes/sites.h"
#include "analyzers/pins/culprits.h"
#include "analyzers/pins/testimony.h"

namespace leakloop::pins {

// What to look for, and where.
struct SiteQuestion {
  std::string finding;  // Its fingerprint.
  classes::Clues clues;
  std::vector<heap::ClassId> centres;         // The classes of the culprit and of the field.
  heap::LoaderId loader = heap::kBootLoader;  // Of the code that the pin holds.
  std::vector<NewParts> new_parts;            // Of each trail. The first one stands for all.
  bool has_remover = false;
  bool looks_far = true;  // If not, only the classes that are nested with the centres are read.
};

NewParts new_parts_of(const heap::Graph& graph, const Attribution& attribution);
SiteQuestion site_question(const heap::Graph& graph, const Attribution& attribution);

struct FoundSites {
  std::vector<Site> sites;   // The likeliest first.
  std::string unread_class;  // The first one whose class file could not be read, if any.
  std::string why_unread;
  std::vector<Frame> stack;
  std::vector<std::string> new_classes;
  std::string library;
};

FoundSites find_sites(const heap::Graph& graph, classes::LoadedClasses& code,
                      const SiteQuestion& question);

void give(const FoundSites& found, Pin& pin);

// For a pin that has its limit: gives it its sites, and says who calls its remover.
void explain_code(const heap::Graph& graph, classes::LoadedClasses& code, SiteQuestion question,
                  Pin& pin);

}  // namespace leakloop::pins
