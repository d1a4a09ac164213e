#pragma once

// Turns what a user calls jars into files: paths, patterns, folders and Maven coordinates.

#include <span>
#include <string>
#include <vector>

#include "harness/reload/toolbox.h"

namespace leakloop::reload {

struct Jars {
  std::vector<fs::path> named;
  std::vector<fs::path> dependencies;  // That Maven brought for the named ones.
};

// `side` tells apart the files of several calls. Throws InputError.
Jars find_jars(const Toolbox& tools, std::span<const std::string> entries, const std::string& side);

// The paths with colons between them. Throws InputError if one holds a colon itself.
std::string class_path_of(std::span<const fs::path> paths);

}  // namespace leakloop::reload
