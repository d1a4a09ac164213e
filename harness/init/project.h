#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "support/file.h"

namespace leakloop {

// What `init` can tell of the project in a folder, from its files alone.
class Project {
 public:
  explicit Project(fs::path folder);

  bool has_any(std::initializer_list<std::string_view> names) const;
  bool uses_gradle() const;
  bool uses_maven() const { return !uses_gradle() && has_any({"pom.xml"}); }
  bool has_jars() const;

  // The first by name of the folder's jars that name a main class. Empty if there is none.
  fs::path runnable_jar() const;

  // Whether a build script of the project, or of one of its modules, matches the regex.
  bool mentions(const std::string& pattern) const;

  // The values of a starter's placeholders. A section of a starter counts if its value is not
  // empty.
  std::map<std::string, std::string> facts() const;

 private:
  fs::path first_source(std::initializer_list<std::string_view> folders,
                        const std::string& pattern) const;

  fs::path folder_;
  std::string scripts_;
};

}  // namespace leakloop
