#include "analyzers/heap/provenance.h"

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/roots.h"
#include "analyzers/model/dump_findings.h"
#include "support/regex.h"

namespace leakloop::heap {

std::string short_name_of_url(const Graph& graph, NodeId url) {
  std::string path = read_string(graph, follow_fields(graph, url, "path"));
  path = path.substr(0, path.find("/WEB-INF/"));
  path.erase(path.find_last_not_of("/!*") + 1);
  return path.substr(path.rfind('/') + 1);
}

bool is_jdk_class(const Graph& graph, ClassId id) {
  const LoaderId loader = graph.shape(id).loader;
  return has_jdk_name(graph.classes()[id].name) && is_permanent(graph, loader) &&
         (loader == kBootLoader ||
          !graph.type_of(graph.loader(loader).node).name.ends_with("AppClassLoader"));
}

bool is_jdk_class(const Graph& graph, const std::string& name) {
  const ClassId id = graph.classes().first_named(name);
  return id == kNoClass ? has_jdk_name(name) : is_jdk_class(graph, id);
}

// JDK 8 lacks that class.
int release_of_jdk(const Graph& graph) {
  int release = 8;
  partial_match(read_string(graph, static_field(graph, "java.lang.VersionProps", "VERSION_NUMBER")),
                R"(^(\d\d?)\b)", &release);
  return release;
}

std::string source_of(const Graph& graph, ClassId id) {
  if (is_jdk_class(graph, id)) return std::string(kJdkSource);
  return short_name_of_url(graph, code_source_of(graph, id));
}

NodeId code_source_of(const Graph& graph, ClassId id) {
  const NodeId domain = graph.find(graph.classes()[id].record->protection_domain);
  return follow_fields(graph, domain, "codesource.location");
}

std::vector<NodeId> class_path_of(const Graph& graph, LoaderId loader) {
  const NodeId node = graph.loader(loader).node;
  const NodeId urls = follow_fields(graph, node, "ucp.path");
  // The JDKs after 25 have another name for the field.
  return list_elements(graph, urls != kNull ? urls : follow_fields(graph, node, "ucp.searchPath"));
}

}  // namespace leakloop::heap
