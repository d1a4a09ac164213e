#include "harness/reload/jars.h"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/classes/archive.h"
#include "harness/reload/embedded.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

// Nothing unless the text is GROUP:ARTIFACT:VERSION, perhaps with a :CLASSIFIER. The pattern lets
// through no character that XML would act on.
std::optional<std::string> dependency_element(const std::string& text) {
  static const RE2 kCoordinates(R"(([\w.-]+):([\w.-]+):([\w.+-]+)(?::([\w.-]+))?)");
  std::string group;
  std::string artifact;
  std::string version;
  std::string classifier;
  if (!full_match(text, kCoordinates, &group, &artifact, &version, &classifier))
    return std::nullopt;
  if (!classifier.empty()) classifier = fmt::format("<classifier>{}</classifier>", classifier);
  return fmt::format(
      "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}</"
      "dependency>\n",
      group, artifact, version, classifier);
}

std::vector<fs::path> read_class_path(const fs::path& file) {
  std::vector<std::string> paths;
  boost::algorithm::split(paths, try_read(file).value_or(""), boost::is_any_of(":"));
  std::erase(paths, "");
  return {paths.begin(), paths.end()};
}

// Maven's first errors have the cause. After an empty one, the others say how to learn more.
std::string cause_in(const std::string& output) {
  constexpr std::string_view kMark = "[ERROR]";
  constexpr size_t kMostBytes = 1000;
  std::string cause;
  for (const std::string_view line : lines_of(output)) {
    if (!contains(line, kMark)) continue;
    const std::string_view text = trimmed(line.substr(line.find(kMark) + kMark.size()));
    if (text.empty()) break;
    cause.append(" ").append(text);
  }
  return std::string(trimmed((cause.empty() ? output : cause).substr(0, kMostBytes)));
}

Jars resolve(const Toolbox& tools, const std::vector<std::string>& coordinates,
             const std::string& side) {
  const std::string wanted = fmt::to_string(fmt::join(coordinates, ", "));
  const fs::path maven =
      tools.program("mvn", "to fetch " + wanted + "; install Maven, or give jar files");
  std::string elements;
  for (const std::string& each : coordinates) elements += dependency_element(each).value_or("");
  const fs::path folder = tools.folder() / ("maven-" + side);
  fs::create_directories(folder);
  replace_file(folder / "pom.xml",
               boost::algorithm::replace_first_copy(std::string(embedded::reload_files("pom.xml")),
                                                    "<!-- dependencies -->", elements));
  const std::string log = fmt::format("maven-{}.log", side);
  // The JDK that the scenario tests may be too old for Maven, or for the repository's certificate.
  const std::string own_java = "JAVA_HOME=" + variable_of({}, "JAVA_HOME");
  if (const auto output = tools.run({"env", own_java, maven, "--batch-mode", "--quiet", "--file",
                                     folder / "pom.xml", "validate"},
                                    log))
    throw InputError("Maven could not fetch {}: {}", wanted, cause_in(*output));

  Jars jars{read_class_path(folder / "named.txt"), read_class_path(folder / "all.txt")};
  std::erase_if(jars.dependencies,
                [&](const fs::path& jar) { return std::ranges::count(jars.named, jar) > 0; });
  return jars;
}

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
  std::vector<std::string> coordinates;
  for (const std::string& written : entries) {
    const std::string entry = tools.expanded(written);
    if (entry.empty()) continue;  // So that a cell of a matrix can leave a jar out.
    const fs::path path = (tools.dir() / entry).lexically_normal();
    std::error_code unreadable;
    const std::vector<fs::path> found =
        fs::exists(path, unreadable) ? std::vector{path} : files_matching(path);
    for (const fs::path& each : found) add_path(each, jars.named);
    if (!found.empty()) continue;
    if (!dependency_element(entry) || entry.ends_with(".jar")) {
      throw InputError(
          "{}: there is no such jar or folder{}", entry,
          contains(entry, ":")
              ? ". Give each on its own, and Maven coordinates as GROUP:ARTIFACT:VERSION"
              : "");
    }
    coordinates.push_back(entry);
  }
  if (coordinates.empty()) return jars;
  Jars fetched = resolve(tools, coordinates, side);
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
