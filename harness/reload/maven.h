#pragma once

// Asks Maven for artifacts, so that its settings, mirrors and cache apply.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/reload/toolbox.h"

namespace leakloop::reload {

struct Artifact {
  std::string group;
  std::string name;
  std::string version;
  std::string classifier;
  std::string type = "jar";

  bool operator==(const Artifact&) const = default;
  std::string coordinates() const;  // As a user writes them.
};

// Nothing unless the text is GROUP:ARTIFACT:VERSION, perhaps with a :CLASSIFIER.
std::optional<Artifact> parse_coordinates(const std::string& text);

// An artifact as Maven found it, which is under its new name if it was relocated.
struct Resolved {
  Artifact artifact;
  fs::path file;  // Empty unless its type is jar, pom or module.
  std::vector<Resolved> dependencies;
};

struct Resolution {
  std::string failure;          // Empty if all was found.
  std::vector<Resolved> roots;  // Of two releases of one artifact, Maven keeps only one.
  std::vector<fs::path> jars;   // All of them, in the order of a class path.
};

class Maven {
 public:
  // `side` tells apart the files of several of these.
  Maven(const Toolbox& tools, std::string side) : tools_(tools), side_(std::move(side)) {}

  // Maven runs only once for the same question. Throws InputError if it is not installed.
  const Resolution& resolve(const std::vector<Artifact>& wanted);

 private:
  const Toolbox& tools_;
  std::string side_;
  std::map<std::string, Resolution> answers_;
};

// With commas between them.
std::string coordinates_of(const std::vector<Artifact>& artifacts);

}  // namespace leakloop::reload
