#include "harness/init/project.h"

#include <algorithm>
#include <set>
#include <utility>

#include <yaml-cpp/yaml.h>

#include "analyzers/classes/archive.h"
#include "harness/os/network.h"
#include "harness/store/run_folder.h"
#include "support/error.h"
#include "support/regex.h"

namespace leakloop {
namespace {

std::string as_yaml(const fs::path& path) {
  return path.empty() ? "" : YAML::Dump(YAML::Node(path.string()));
}

bool names_main_class(const fs::path& jar) {
  constexpr size_t kMostManifestBytes = size_t{16} << 20;
  try {
    const Mapping content = map_for_reading(open_input(jar));
    classes::Archive archive(content.bytes());
    return partial_match(archive.read("META-INF/MANIFEST.MF", kMostManifestBytes).value_or(""),
                         "(?mi)^Main-Class:");
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Project::Project(fs::path folder) : folder_(std::move(folder)) {
  std::vector<fs::path> folders(fs::directory_iterator(folder_), {});
  folders.push_back(folder_);
  for (const fs::path& each : folders) {
    for (const char* name : {"build.gradle", "build.gradle.kts", "libs.versions.toml", "pom.xml"})
      scripts_ += try_read(each / name).value_or("") + "\n";
  }
}

bool Project::has_any(std::initializer_list<std::string_view> names) const {
  return std::ranges::any_of(names,
                             [&](std::string_view name) { return fs::exists(folder_ / name); });
}

bool Project::uses_gradle() const {
  return has_any(
      {"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts", "gradlew"});
}

bool Project::has_jars() const {
  return std::ranges::any_of(fs::directory_iterator(folder_),
                             [](const fs::path& file) { return file.extension() == ".jar"; });
}

fs::path Project::runnable_jar() const {
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(folder_), {})) {
    if (file.extension() == ".jar" && names_main_class(file)) return file.filename();
  }
  return {};
}

bool Project::mentions(const std::string& pattern) const {
  return partial_match(scripts_, RE2(pattern, RE2::Latin1));
}

// The first by name of the source files in those folders whose text matches the regex. Empty if
// there is none.
fs::path Project::first_source(std::initializer_list<std::string_view> folders,
                               const std::string& pattern) const {
  std::set<fs::path> files;
  for (const std::string_view folder : folders) {
    std::error_code missing;
    const auto options = fs::directory_options::skip_permission_denied;
    for (const fs::path& file :
         fs::recursive_directory_iterator(folder_ / folder, options, missing)) {
      const bool is_code =
          full_match(file.filename().string(), R"(.*\.(java|kt|groovy|scala|gradle|kts))");
      if (is_code && !file.stem().string().ends_with("-info")) files.insert(file);
    }
  }
  const RE2 wanted(pattern, RE2::Latin1);
  const auto found = std::ranges::find_if(files, [&](const fs::path& file) {
    return partial_match(try_read(file).value_or(""), wanted);
  });
  return found == files.end() ? fs::path() : found->lexically_relative(folder_);
}

std::map<std::string, std::string> Project::facts() const {
  const auto when = [](bool holds, const char* value) { return holds ? value : ""; };
  int port = 18080;  // Not the usual one, on which the developer's own server may run.
  while (accepts_connections(std::to_string(port))) ++port;
  const bool is_javax = mentions("javax[.:](servlet|javaee)|javaee-(web-)?api") ||
                        !first_source({"src/main"}, R"(import javax\.servlet)").empty();
  return {
      {"name", file_name_for(folder_.filename().string())},
      {"uses_gradle", when(uses_gradle(), "yes")},
      {"uses_maven", when(uses_maven(), "yes")},
      {"gradle", has_any({"gradlew"}) ? "./gradlew" : "gradle"},
      {"maven", has_any({"mvnw"}) ? "./mvnw" : "mvn"},
      {"port", std::to_string(port)},
      {"javax", when(is_javax, "yes")},
      {"is_web_app",
       when(mentions("starter-(web|jersey)|quarkus-(rest|vertx-http|undertow)"), "yes")},
      {"has_boot_plugin", when(mentions("spring-boot-maven-plugin"), "yes")},
      {"runnable_jar", as_yaml(runnable_jar())},
      {"sbt_2", when(partial_match(try_read(folder_ / "project/build.properties").value_or(""),
                                   R"((?m)^\s*sbt\.version\s*[=:]\s*[2-9])"),
                     "yes")},
      {"has_tests", when(has_any({"src/test"}), "yes")},
      {"build_logic",
       as_yaml(first_source(
           {"buildSrc/src/main", "build-logic/src/main", "build-logic/convention/src/main"}, ""))},
  };
}

}  // namespace leakloop
