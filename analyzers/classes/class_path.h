#pragma once

// Finds class files in folders, jars, WARs, and jars inside those.

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/classes/archive.h"
#include "support/file.h"

namespace leakloop::classes {

// A file or folder, and then the entries that lead into it: {"/app.jar", "BOOT-INF/lib/a.jar"}.
using Location = std::vector<std::string>;

// Reads the path of a URL, in the notations of the JDK, Spring Boot and Tomcat.
Location location_of(std::string_view url_path);

class ClassPath {
 public:
  // `moved` names jars and folders that are tried first, since a dump's own may be gone or newer.
  // `release` is the JVM's, by which it picks among the classes of a multi-release jar.
  explicit ClassPath(std::span<const fs::path> moved, int release = 8)
      : moved_(moved.begin(), moved.end()), release_(release) {}

  // The class file of "com.acme.Shop", which its loader got from one of `locations`. Nothing if it
  // is not found, and then `problem` may say why.
  std::optional<std::string> read(const std::string& class_name,
                                  std::span<const Location> locations, std::string& problem);

  // The value of an attribute in the manifest of the first of these jars; empty if there is none.
  std::string attribute_of(std::span<const Location> locations, std::string_view name);

 private:
  // An archive with the memory that it reads from. It is null if it could not be opened.
  struct Opened {
    Mapping mapping;
    std::string content;
    std::unique_ptr<Archive> archive;
    std::string problem;
    std::optional<std::string> manifest;
  };

  std::vector<Location> places_to_try(std::span<const Location> locations) const;
  std::optional<std::string> read_at(const Location& location, const std::string& entry);
  std::string attribute_in(const Location& archive, std::string_view name);
  Archive& open(const Location& location);

  std::vector<fs::path> moved_;
  int release_;
  std::map<Location, Opened> opened_;
  size_t unpacked_bytes_ = 0;
};

}  // namespace leakloop::classes
