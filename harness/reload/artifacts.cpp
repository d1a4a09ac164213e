#include "harness/reload/artifacts.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <memory>

#include <nlohmann/json.hpp>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

bool has_classes(const Resolved& resolved) {
  static const RE2 kDescriptor(R"((?:.*/)?(?:module|package)-info\.class)", RE2::Latin1);
  if (resolved.artifact.type != "jar") return false;
  const std::unique_ptr<void, int (*)(void*)> zip(unzOpen64(resolved.file.c_str()), unzClose);
  if (!zip)
    throw InputError("{}: is no jar, though Maven gave it for {}", resolved.file.string(),
                     resolved.artifact.coordinates());
  for (int status = unzGoToFirstFile(zip.get()); status == UNZ_OK;
       status = unzGoToNextFile(zip.get())) {
    std::array<char, 1024> buffer{};
    unzGetCurrentFileInfo64(zip.get(), nullptr, buffer.data(), buffer.size() - 1, nullptr, 0,
                            nullptr, 0);
    const std::string_view name = buffer.data();
    if (name.ends_with(".class") && !full_match(name, kDescriptor)) return true;
  }
  return false;
}

// An artifact with no classes of its own stands for the nearest of its dependencies that have some.
void add_members(const Resolved& resolved, std::vector<Artifact>& members) {
  if (has_classes(resolved)) {
    members.push_back(resolved.artifact);
    return;
  }
  for (const Resolved& dependency : resolved.dependencies) add_members(dependency, members);
}

// Gradle's module metadata has a variant for each platform. The POM need not mention any of them.
std::optional<Artifact> jvm_variant_in(const fs::path& metadata) {
  using Json = nlohmann::json;
  try {
    const Json module = Json::parse(try_read(metadata).value_or(""));
    for (const Json& variant : module.value("variants", Json::array())) {
      const Json attributes = variant.value("attributes", Json::object());
      if (attributes.value("org.jetbrains.kotlin.platform.type", "") != "jvm" ||
          attributes.value("org.gradle.jvm.environment", "") == "android" ||
          !variant.contains("available-at"))
        continue;
      const Json& place = variant.at("available-at");
      return parse_coordinates(fmt::format("{}:{}:{}", place.value("group", ""),
                                           place.value("module", ""), place.value("version", "")));
    }
  } catch (const Json::exception& error) {
    throw InputError("{}: is no module metadata: {}", metadata.string(), error.what());
  }
  return std::nullopt;
}

// What to ask Maven for, and which artifacts of its answer then count as named.
struct Request {
  Artifact root;
  std::vector<Artifact> named;
};

const Resolution& resolve_as(Maven& maven, Artifact artifact, const char* type) {
  artifact.type = type;
  return maven.resolve({artifact});
}

Resolution required(Resolution resolution) {
  if (!resolution.failure.empty()) throw InputError("{}", resolution.failure);
  return resolution;
}

Request request_for(Maven& maven, const Artifact& artifact) {
  const Resolution& jar = maven.resolve({artifact});
  if (!artifact.classifier.empty() || (jar.failure.empty() && has_classes(jar.roots.front()))) {
    const Artifact found = required(jar).roots.front().artifact;
    return {found, {found}};
  }
  const Resolution& pom = resolve_as(maven, artifact, "pom");
  const std::string model =
      pom.failure.empty() ? try_read(pom.roots.front().file).value_or("") : "";
  if (contains(model, "published-with-gradle-metadata")) {
    const Resolution metadata = required(resolve_as(maven, pom.roots.front().artifact, "module"));
    if (const std::optional<Artifact> variant = jvm_variant_in(metadata.roots.front().file))
      return {*variant, {*variant}};
  }
  const bool has_no_jar = partial_match(model, R"(<packaging>\s*pom\s*</packaging>)");
  const Resolved root = required(has_no_jar ? pom : jar).roots.front();
  Request request{root.artifact};
  if (!has_no_jar) request.named.push_back(root.artifact);  // It may hold resources.
  add_members(root, request.named);
  if (request.named.empty()) {
    throw InputError(
        "{}: has no jar and depends on none, as with a BOM or a parent; name the artifacts "
        "themselves",
        artifact.coordinates());
  }
  return request;
}

// Maven picks one release of each artifact, so the version is left out of the search.
const Resolved* find_any_release(const std::vector<Resolved>& tree, Artifact wanted) {
  for (const Resolved& resolved : tree) {
    wanted.version = resolved.artifact.version;
    if (resolved.artifact == wanted) return &resolved;
    if (const Resolved* found = find_any_release(resolved.dependencies, wanted)) return found;
  }
  return nullptr;
}

// Each start of Maven takes seconds, so the usual artifacts, which are jars with classes, are
// settled all at once.
std::vector<Request> requests_for(Maven& maven, const std::vector<Artifact>& artifacts) {
  const Resolution& together = maven.resolve(artifacts);
  std::vector<Request> requests;
  for (const Artifact& artifact : artifacts) {
    const auto root = std::ranges::find(together.roots, artifact, &Resolved::artifact);
    const bool is_usual = root != together.roots.end() && has_classes(*root);
    requests.push_back(is_usual ? Request{artifact, {artifact}} : request_for(maven, artifact));
  }
  return requests;
}

}  // namespace

Jars fetch_artifacts(Maven maven, const std::vector<Artifact>& artifacts) {
  const std::vector<Request> requests = requests_for(maven, artifacts);
  std::vector<Artifact> roots;
  for (const Request& request : requests) {
    if (std::ranges::count(roots, request.root) == 0) roots.push_back(request.root);
  }
  const Resolution resolution = required(maven.resolve(roots));
  Jars jars{.dependencies = resolution.jars};
  for (const Request& request : requests) {
    if (std::ranges::count(resolution.roots, request.root, &Resolved::artifact) == 0) {
      throw InputError(
          "{}: Maven leaves it out for another release of the same artifact; load one "
          "release at a time, as in the cells of a matrix",
          request.root.coordinates());
    }
    for (const Artifact& artifact : request.named) {
      const Resolved* found = find_any_release(resolution.roots, artifact);
      if (found == nullptr || found->file.empty())
        throw InputError("{}: Maven brought no jar for it", artifact.coordinates());
      if (std::erase(jars.dependencies, found->file) > 0) jars.named.push_back(found->file);
    }
  }
  return jars;
}

}  // namespace leakloop::reload
