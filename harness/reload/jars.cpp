#include "harness/reload/jars.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/classes/archive.h"
#include "harness/reload/artifacts.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

std::vector<fs::path> files_matching(const fs::path& pattern) {
  std::error_code missing;
  std::vector<fs::path> files(fs::directory_iterator(pattern.parent_path(), missing), {});
  std::erase_if(files, [&](const fs::path& file) {
    return !matches_glob(pattern.filename(), file.filename());
  });
  std::ranges::sort(files);
  return files;
}

// A JVM passes over a broken jar in silence.
void check_jar(const fs::path& jar) {
  const Mapping content = map_for_reading(open_input(jar));
  try {
    const classes::Archive archive(content.bytes());
  } catch (const InputError&) {
    throw InputError("{}: is no jar{}", jar.string(),
                     jar.extension() == ".java" ? "; give a source file with --driver" : "");
  }
}

// A folder stands for its classes, and for the jars that lie directly in it.
void add_path(const fs::path& path, std::vector<fs::path>& paths) {
  std::vector<fs::path> jars{path};
  if (fs::is_directory(path)) {
    paths.push_back(path);
    jars = files_matching(path / "*.jar");
  }
  for (const fs::path& jar : jars) {
    check_jar(jar);
    paths.push_back(jar);
  }
}

}  // namespace

Jars find_jars(const Toolbox& tools, std::span<const std::string> entries,
               const std::string& side) {
  Jars jars;
  std::vector<Artifact> coordinates;
  for (const std::string& written : entries) {
    const std::string entry = tools.expanded(written);
    if (entry.empty()) continue;  // So that a cell of a matrix can leave a jar out.
    const fs::path path = (tools.dir() / entry).lexically_normal();
    std::error_code unreadable;
    const std::vector<fs::path> found =
        fs::exists(path, unreadable) ? std::vector{path} : files_matching(path);
    for (const fs::path& each : found) add_path(each, jars.named);
    if (!found.empty()) continue;
    const std::optional<Artifact> artifact = parse_coordinates(entry);
    if (!artifact || entry.ends_with(".jar")) {
      throw InputError(
          "{}: there is no such jar or folder{}", entry,
          contains(entry, ":")
              ? ". Give each on its own, and Maven coordinates as GROUP:ARTIFACT:VERSION"
              : "");
    }
    coordinates.push_back(*artifact);
  }
  if (coordinates.empty()) return jars;
  Jars fetched = fetch_artifacts(Maven(tools, side), coordinates);
  jars.named.insert(jars.named.end(), fetched.named.begin(), fetched.named.end());
  jars.dependencies = std::move(fetched.dependencies);
  return jars;
}

std::string class_path_of(std::span<const fs::path> paths) {
  std::vector<std::string> texts(paths.begin(), paths.end());
  for (const std::string& text : texts) {
    if (contains(text, ":")) throw InputError("{}: a Java class path cannot hold a colon", text);
  }
  return fmt::to_string(fmt::join(texts, ":"));
}

}  // namespace leakloop::reload
