#include "analyzers/loaders/labels.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/heap/names.h"
#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "support/text.h"

namespace leakloop::loaders {
namespace {

using namespace heap;

struct StaleMark {
  std::string_view loader_class;
  std::string_view field;
  int64_t value;
};

constexpr std::array kStaleMarks{
    StaleMark{"java.net.URLClassLoader", "ucp.closed", 1},
    StaleMark{"org.apache.felix.framework.BundleWiringImpl$BundleClassLoader",
              "m_wiring.m_isDisposed", 1},
    StaleMark{"org.eclipse.osgi.internal.loader.EquinoxClassLoader", "delegate.wiring.isValid", 0},
    StaleMark{"io.quarkus.bootstrap.classloading.QuarkusClassLoader", "status", -1},
    StaleMark{"io.quarkus.bootstrap.classloading.QuarkusClassLoader", "closed", 1},
};

// The class that the loader defined first: the same in each generation, as a rule.
ClassId first_class(const Graph& graph, const Loader& loader) {
  const std::vector<NodeId> in_order =
      list_elements(graph, follow_fields(graph, loader.node, "classes"));
  if (!in_order.empty() && graph.class_at(in_order.front()) != kNoClass) {
    return graph.class_at(in_order.front());
  }
  const auto name_of = [&](ClassId id) -> const std::string& { return graph.classes()[id].name; };
  return loader.classes.empty() ? kNoClass : std::ranges::min(loader.classes, {}, name_of);
}

std::string contents_of(const Graph& graph, LoaderId id) {
  constexpr size_t kMostJars = 2;
  const std::vector<NodeId> urls = class_path_of(graph, id);
  std::vector<std::string> jars;
  // All the jars of a web app go by its name.
  constexpr size_t kMostRead = 8;
  size_t read = 0;
  for (; read < std::min(urls.size(), kMostRead); ++read) {
    std::string name = short_name_of_url(graph, urls[read]);
    if (name.empty() || is_made_up_name(name) || std::ranges::count(jars, name) > 0) continue;
    if (jars.size() == kMostJars) break;
    jars.push_back(std::move(name));
  }
  if (jars.size() == kMostJars && read < urls.size())
    jars.push_back(fmt::format("{} more", urls.size() - read));
  if (!jars.empty()) return fmt::to_string(fmt::join(jars, ", "));

  const ClassId first = first_class(graph, graph.loader(id));
  if (first == kNoClass) return {};
  if (std::string source = source_of(graph, first); !source.empty() && !is_made_up_name(source))
    return source;
  const std::string& name = graph.classes()[first].name;
  return package_of(name).empty() ? name : fmt::format("{}.*", package_of(name));
}

}  // namespace

std::string label_of(const Graph& graph, LoaderId id) {
  constexpr size_t kMostNameLength = 100;
  const Loader& loader = graph.loader(id);
  std::string name = read_string(graph, follow_fields(graph, loader.node, "name"));
  if (name.size() > kMostNameLength) name = "..." + name.substr(name.size() - kMostNameLength);
  const std::string contents = contents_of(graph, id);
  if (contains(name, contents)) return name;
  return contains(contents, name) ? contents : name + ": " + contents;
}

bool is_marked_stale(const Graph& graph, LoaderId loader) {
  const NodeId node = graph.loader(loader).node;
  if (node == kNull) return false;
  const ClassId type = graph.class_of(node);
  if (graph.classes().extends(type, "org.apache.catalina.loader.WebappClassLoaderBase")) {
    const std::string_view state = enum_constant_name(graph, follow_fields(graph, node, "state"));
    if (state == "STOPPED" || state == "DESTROYED") return true;
  }
  return std::ranges::any_of(kStaleMarks, [&](const StaleMark& mark) {
    return graph.classes().extends(type, mark.loader_class) &&
           read_integer(graph, node, mark.field) == mark.value;
  });
}

}  // namespace leakloop::loaders
