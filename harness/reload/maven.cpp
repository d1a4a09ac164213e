#include "harness/reload/maven.h"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include "harness/os/logs.h"
#include "harness/reload/embedded.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

std::string dependency_element(const Artifact& artifact) {
  return fmt::format(
      "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
      "<classifier>{}</classifier><type>{}</type></dependency>\n",
      artifact.group, artifact.name, artifact.version, artifact.classifier, artifact.type);
}

std::vector<fs::path> read_class_path(const fs::path& file) {
  std::vector<std::string> paths;
  boost::algorithm::split(paths, try_read(file).value_or(""), boost::is_any_of(":"));
  std::erase(paths, "");
  return {paths.begin(), paths.end()};
}

// By the layout of a Maven repository. A snapshot's file may have a time in place of the version.
fs::path file_of(const Artifact& artifact, const std::vector<fs::path>& files) {
  const std::string folder = fmt::format(
      "/{}/{}", boost::algorithm::replace_all_copy(artifact.group, ".", "/"), artifact.name);
  const std::string ending = fmt::format("{}{}.{}", artifact.classifier.empty() ? "" : "-",
                                         artifact.classifier, artifact.type);
  for (const fs::path& file : files) {
    if (!file.parent_path().parent_path().string().ends_with(folder)) continue;
    std::string name = file.filename();
    RE2::Replace(&name, R"(-\d{8}\.\d{6}-\d+)", "-SNAPSHOT");
    const std::string usual =
        fmt::format("{}-{}{}", artifact.name, file.parent_path().filename().string(), ending);
    if (name == usual || file.filename() == usual) return file;
  }
  return {};
}

// Each line is GROUP:ARTIFACT:TYPE[:CLASSIFIER]:VERSION:SCOPE, indented by its depth.
std::vector<Resolved> read_tree(const fs::path& tree, const std::vector<fs::path>& files) {
  static const RE2 kLine(
      R"(^((?:   )+)([^\s:]+):([^:]+):([^:]+)(?::([^:]+))?:([^:]+):(?:compile|runtime))");
  const std::string text = try_read(tree).value_or("");
  std::vector<Resolved> roots;
  for (const std::string_view line : lines_of(text)) {
    std::string indent;
    Artifact artifact;
    if (!partial_match(line, kLine, &indent, &artifact.group, &artifact.name, &artifact.type,
                       &artifact.classifier, &artifact.version))
      continue;
    std::vector<Resolved>* siblings = &roots;
    for (size_t depth = 1; depth < indent.size() / 3 && !siblings->empty(); ++depth)
      siblings = &siblings->back().dependencies;
    siblings->push_back({artifact, file_of(artifact, files)});
  }
  return roots;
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

}  // namespace

std::string Artifact::coordinates() const {
  return fmt::format("{}:{}:{}{}{}", group, name, version, classifier.empty() ? "" : ":",
                     classifier);
}

// The pattern lets through no character that XML would act on.
std::optional<Artifact> parse_coordinates(const std::string& text) {
  static const RE2 kCoordinates(R"(([\w.-]+):([\w.-]+):([\w.+-]+)(?::([\w.-]+))?)");
  Artifact artifact;
  if (!full_match(text, kCoordinates, &artifact.group, &artifact.name, &artifact.version,
                  &artifact.classifier))
    return std::nullopt;
  return artifact;
}

std::string coordinates_of(const std::vector<Artifact>& artifacts) {
  std::string text;
  for (const Artifact& artifact : artifacts)
    text += (text.empty() ? "" : ", ") + artifact.coordinates();
  return text;
}

const Resolution& Maven::resolve(const std::vector<Artifact>& wanted) {
  std::string elements;
  for (const Artifact& artifact : wanted) elements += dependency_element(artifact);
  if (answers_.contains(elements)) return answers_.at(elements);
  const fs::path maven = tools_.program(
      "mvn", "to fetch " + coordinates_of(wanted) + "; install Maven, or give jar files");
  const std::string stem =
      answers_.empty() ? "maven-" + side_ : fmt::format("maven-{}-{}", side_, answers_.size() + 1);
  const fs::path folder = tools_.folder() / stem;
  fs::create_directories(folder);
  replace_file(folder / "pom.xml",
               boost::algorithm::replace_first_copy(std::string(embedded::reload_files("pom.xml")),
                                                    "<!-- dependencies -->", elements));
  // The JDK that the scenario tests may be too old for Maven, or for the repository's certificate.
  const std::string own_java = "JAVA_HOME=" + variable_of({}, "JAVA_HOME");
  Resolution& answer = answers_[elements];
  if (const auto output = tools_.run({"env", own_java, maven, "--batch-mode", "--quiet", "--file",
                                      folder / "pom.xml", "validate"},
                                     stem + ".log")) {
    answer.failure = fmt::format("Maven could not fetch {}: {}{}", coordinates_of(wanted),
                                 cause_in(*output), hint_for(*output));
    return answer;
  }
  answer.jars = read_class_path(folder / "files.txt");
  answer.roots = read_tree(folder / "tree.txt", answer.jars);
  std::erase_if(answer.jars, [](const fs::path& file) { return file.extension() != ".jar"; });
  if (answer.roots.empty()) answer.failure = "Maven listed nothing for " + coordinates_of(wanted);
  return answer;
}

}  // namespace leakloop::reload
