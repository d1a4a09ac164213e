#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzers/model/dump_findings.h"
#include "support/file.h"

namespace leakloop::classes {

// The source files and jars below some folders. They are listed when the first one is asked for.
class Sources {
 public:
  explicit Sources(std::span<const fs::path> folders) : folders_(folders.begin(), folders.end()) {}

  // Gives a site its path and its line's text, if its file is here. The path is relative to the
  // working directory, if it lies below that. `origin` is the folder or jar that the site's class
  // was loaded from, and may be empty.
  void complete(Site& site, const fs::path& origin);

  // The files of this name, the nearest first. Those in a build's output come last.
  std::vector<fs::path> files_named(const fs::path& name);

  // In the same order.
  std::vector<fs::path> jars();

 private:
  void list_files();

  std::vector<fs::path> folders_;
  bool is_listed_ = false;
  std::multimap<std::string, fs::path> by_name_;
};

}  // namespace leakloop::classes
