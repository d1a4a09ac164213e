#pragma once

#include <filesystem>
#include <vector>

namespace leakloop::classes {

// Where the user says that the code of a dump is.
struct CodePlaces {
  std::vector<std::filesystem::path> sources;     // Folders with source files somewhere below.
  std::vector<std::filesystem::path> class_path;  // Jars and folders that have moved.
};

}  // namespace leakloop::classes
