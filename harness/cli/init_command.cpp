#include <algorithm>
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <yaml-cpp/yaml.h>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/store/run_folder.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::embedded {
std::string_view starters(std::string_view name);
}

namespace leakloop::cli {
namespace {

// The build scripts of this folder and of its modules, as one text.
std::string read_scripts(std::span<const std::string_view> names) {
  std::vector<fs::path> folders{".", "gradle"};
  for (const fs::directory_entry& entry : fs::directory_iterator("."))
    folders.push_back(entry.path());
  std::string text;
  for (const fs::path& folder : folders) {
    for (const std::string_view name : names) text += try_read(folder / name).value_or("");
  }
  return text;
}

bool has_any(std::initializer_list<const char*> names) {
  return std::ranges::any_of(names, [](const char* name) { return fs::exists(name); });
}

std::string_view kind_of_project() {
  if (has_any({"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts",
               "gradlew"})) {
    constexpr std::array<std::string_view, 3> kScripts{"build.gradle", "build.gradle.kts",
                                                       "libs.versions.toml"};
    const std::string scripts = read_scripts(kScripts);
    return contains(scripts, "com.android.") || contains(scripts, "plugins.android") ? "android"
                                                                                     : "gradle";
  }
  const bool is_web_app = has_any({"src/main/webapp", "WEB-INF", "conf/server.xml", "webapps"}) ||
                          contains(try_read("pom.xml").value_or(""), "<packaging>war<");
  if (is_web_app) return "tomcat";
  return has_any({"pom.xml"}) ? "maven" : "generic";
}

}  // namespace

int init(const std::string& file) {
  if (fs::exists(file)) throw InputError("{}: exists already, and is left as it is", file);
  check_writable(file);
  const std::string_view kind = kind_of_project();
  std::string text(embedded::starters(fmt::format("{}.yaml", kind)));
  text += embedded::starters("common.yaml");
  boost::replace_all(text, "PROJECT", file_name_for(fs::current_path().filename().string()));
  if (!fs::exists("gradlew")) boost::replace_all(text, "./gradlew", "gradle");
  const fs::path project = fs::relative(".", fs::absolute(file).parent_path());
  if (project != ".") text += fmt::format("\ndir: {}\n", YAML::Dump(YAML::Node(project.string())));
  replace_file(file, text);
  print(
      printable(fmt::format("Wrote {} for {} project. Read it, then: leakloop run {}", file,
                            kind == "generic" ? "an unknown kind of" : fmt::format("this {}", kind),
                            shell_quoted(file))) +
      "\n");
  return 0;
}

}  // namespace leakloop::cli
