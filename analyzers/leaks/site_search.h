#pragma once

// Finds the line behind a pin. A dump says where each class came from, so its class file can be
// read.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzers/classes/class_path.h"
#include "analyzers/classes/sites.h"
#include "analyzers/classes/sources.h"
#include "analyzers/leaks/code_places.h"
#include "analyzers/leaks/culprits.h"

namespace leakloop::leaks {

class SiteSearch {
 public:
  SiteSearch(const heap::Graph& graph, const CodePlaces& places)
      : graph_(graph), class_path_(places.class_path), sources_(places.sources) {}

  // Gives the pin its sites, or says why it has none. Unless it `looks_far`, it reads only the
  // classes that are nested with the culprit's and the field's.
  void add_sites(const Attribution& attribution, bool looks_far, Pin& pin);

 private:
  struct ReadClass {
    std::string bytes;
    classes::ClassFile file;  // Without a name if it could not be read.
    std::string problem;
  };

  classes::Clues clues_of(const Attribution& attribution) const;
  std::vector<heap::ClassId> classes_named(heap::LoaderId loader, std::string_view prefix) const;
  const std::vector<classes::Location>& locations_of(heap::ClassId id);
  const ReadClass& read(heap::ClassId id);

  const heap::Graph& graph_;
  classes::ClassPath class_path_;
  classes::Sources sources_;
  std::map<std::pair<heap::LoaderId, heap::NodeId>, std::vector<classes::Location>> locations_;
  std::map<heap::ClassId, ReadClass> read_;
  size_t bytes_read_ = 0;
};

}  // namespace leakloop::leaks
