#include "analyzers/classes/loaded_classes.h"

#include <algorithm>

#include <fmt/format.h>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/hprof/cursor.h"
#include "support/text.h"

namespace leakloop::classes {

using heap::ClassId;
using heap::kNoClass;
using heap::kNull;
using heap::LoaderId;
using heap::NodeId;

LoadedClasses::LoadedClasses(const heap::Graph& graph, const CodePlaces& places)
    : graph_(graph),
      class_path_(places.class_path, release_of_jdk(graph)),
      sources_(places.sources) {}

// Sorted by name, since the order of a dump varies.
std::vector<ClassId> LoadedClasses::named(LoaderId loader, std::string_view prefix) const {
  std::vector<ClassId> found;
  std::ranges::copy_if(graph_.loader(loader).classes, std::back_inserter(found), [&](ClassId id) {
    return graph_.classes()[id].name.starts_with(prefix) && graph_.classes()[id].has_class_file;
  });
  std::ranges::sort(found, {},
                    [&](ClassId id) -> const std::string& { return graph_.classes()[id].name; });
  return found;
}

// A loader that defines classes without a code source may still have a class path.
const std::vector<Location>& LoadedClasses::locations_of(ClassId id) {
  const LoaderId loader = graph_.shape(id).loader;
  const NodeId source = code_source_of(graph_, id);
  const auto [entry, is_new] = locations_.try_emplace({loader, source});
  if (!is_new) return entry->second;
  for (const NodeId url : source == kNull ? class_path_of(graph_, loader) : std::vector{source})
    entry->second.push_back(location_of(read_string(graph_, follow_fields(graph_, url, "path"))));
  return entry->second;
}

// A host such as Jetty unpacks each generation into a folder that it deletes with it, so only the
// newest still has its files. A dump lists the classes of the newest loader first.
ClassId LoadedClasses::newest_generation_of(ClassId id) const {
  const auto loader_type = [&](ClassId each) {
    const NodeId loader = graph_.loader(graph_.shape(each).loader).node;
    return loader == kNull ? kNoClass : graph_.class_of(loader);
  };
  const ClassId newest = graph_.classes().first_named(graph_.classes()[id].name);
  return newest != kNoClass && loader_type(newest) == loader_type(id) ? newest : id;
}

// A host such as sbt runs a copy of the project's jar, and deletes it afterwards. The original is
// still where the project's build put it.
std::vector<Location> LoadedClasses::originals_of(ClassId id) {
  std::vector<Location> originals;
  for (Location location : locations_of(id)) {
    if (location.empty()) continue;
    for (const fs::path& file : sources_.files_named(fs::path(location.front()).filename())) {
      location.front() = file;
      originals.push_back(location);
    }
  }
  return originals;
}

// A host such as Flink also gives its copy a name that says nothing. Then any jar below the sources
// may be the original.
std::vector<Location> LoadedClasses::stand_ins_for(ClassId id) {
  constexpr size_t kMostJars = 200;
  std::vector<Location> jars;
  if (!heap::is_made_up_name(source_of(graph_, id))) return jars;
  for (const fs::path& jar : sources_.jars()) {
    if (jars.size() < kMostJars) jars.push_back({jar});
  }
  return jars;
}

std::string LoadedClasses::jar_of(ClassId id) {
  const std::vector<Location>& locations = locations_of(id);
  if (locations.size() != 1 || locations.front().empty()) return "";
  const std::string name = fs::path(locations.front().back()).filename();
  if (!name.ends_with(".jar")) return "";
  std::string version = class_path_.attribute_of(locations, "Implementation-Version");
  version = version.substr(0, version.find(' '));  // A commit or a date may follow.
  return contains(name, version) ? name : fmt::format("{} (version {})", name, version);
}

void LoadedClasses::add_source_to(Site& site) {
  const ClassId id = graph_.classes().first_named(site.method.substr(0, site.method.rfind('.')));
  const bool has_origin =
      id != kNoClass && locations_of(id).size() == 1 && !locations_of(id).front().empty();
  sources_.complete(site, has_origin ? locations_of(id).front().front() : "");
}

const LoadedClasses::ReadClass& LoadedClasses::read(ClassId id) {
  return read_beside(id, graph_.classes()[id].name);
}

const LoadedClasses::ReadClass& LoadedClasses::read_beside(ClassId neighbour,
                                                           const std::string& name) {
  const auto [entry, is_new] = read_.try_emplace({graph_.shape(neighbour).loader, name});
  ReadClass& read = entry->second;
  if (!is_new) return read;
  std::string why = "the dump does not say where it is, or it is gone";
  std::optional<std::string> bytes = class_path_.read(name, locations_of(neighbour), why);
  if (!bytes) bytes = class_path_.read(name, locations_of(newest_generation_of(neighbour)), why);
  if (!bytes) bytes = class_path_.read(name, originals_of(neighbour), why);
  if (!bytes) bytes = class_path_.read(name, stand_ins_for(neighbour), why);
  if (bytes) {
    bytes_read_ += bytes->size();
    read.bytes = std::move(*bytes);
    try {
      read.file = parse_class_file(read.bytes);
      return read;
    } catch (const hprof::Damage& damage) {
      why = fmt::format("it is damaged {}", damage.what());
    }
  }
  read.problem = why;
  return read;
}

}  // namespace leakloop::classes
