#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/classes/class_file.h"
#include "analyzers/classes/class_path.h"
#include "analyzers/classes/code_places.h"
#include "analyzers/classes/sources.h"
#include "analyzers/heap/graph.h"

namespace leakloop::classes {

// The class files of a dump's classes. The dump says where each class came from. Each file and
// archive is read once, since findings often share them.
class LoadedClasses {
 public:
  struct ReadClass {
    std::string bytes;
    ClassFile file;       // Without a name if it could not be read.
    std::string problem;  // Why it could not.
  };

  LoadedClasses(const heap::Graph& graph, const CodePlaces& places);

  // The loader's classes whose names start so, and that have a class file.
  std::vector<heap::ClassId> named(heap::LoaderId loader, std::string_view prefix) const;

  const ReadClass& read(heap::ClassId id);

  // Reads a class that the JVM may not have loaded, from where it got `neighbour`.
  const ReadClass& read_beside(heap::ClassId neighbour, const std::string& name);

  // The name of the class's jar, with its version if the name lacks that; empty if it is in none.
  std::string jar_of(heap::ClassId id);

  // Gives a site its path and its line's text, if its source file can be found.
  void add_source_to(Site& site);

  size_t bytes_read() const { return bytes_read_; }

 private:
  const std::vector<Location>& locations_of(heap::ClassId id);
  heap::ClassId newest_generation_of(heap::ClassId id) const;
  std::vector<Location> originals_of(heap::ClassId id);
  std::vector<Location> stand_ins_for(heap::ClassId id);

  const heap::Graph& graph_;
  ClassPath class_path_;
  Sources sources_;
  std::map<std::pair<heap::LoaderId, heap::NodeId>, std::vector<Location>> locations_;
  std::map<std::pair<heap::LoaderId, std::string>, ReadClass> read_;
  size_t bytes_read_ = 0;
};

}  // namespace leakloop::classes
