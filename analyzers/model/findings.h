#pragma once

// What the analyzer finds in a heap dump.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace leakloop {

struct RecordCounts {
  int64_t classes = 0;
  int64_t instances = 0;
  int64_t object_arrays = 0;
  int64_t primitive_arrays = 0;
  int64_t roots = 0;

  bool operator==(const RecordCounts&) const = default;
};

struct PathStep {
  std::string via;  // The declaring class and the field.
  std::string to;
  int64_t repeats = 1;  // How often the path takes this step, as along a linked list.
};

// One way in which loaders are held.
struct Pin {
  std::string cause;
  std::string suspect;  // The field that a person would change.
  std::string jar;      // Where the suspect's class comes from; empty if unknown.
  int loaders = 0;
  std::optional<int> growth;  // Loaders gained since the first dump.
  std::string fingerprint;
  std::string advice;
  std::string root;
  std::vector<PathStep> path;
  std::string known;  // The reason for which it is accepted; empty if it is not.

  std::string route;  // Tells apart the pins of one family, and matches them over dumps.
  std::map<int64_t, int> threads;  // The loaders that each thread at its roots holds, by id.
  bool threads_may_end = false;    // They are pool threads that time out, or may be replaced.
};

struct DuplicateClass {
  std::string name;
  int loaders = 0;
};

// The loaders of one type that loaded the same thing, and what holds them.
struct Family {
  std::string type;
  std::string name;
  int strong = 0;
  int soft = 0;
  int finalizing = 0;
  int unexplained = 0;  // No path in the dump keeps them.

  // The rest is filled only for the families that were examined.
  int suspects = 0;                          // Strongly held, and not in use.
  int stale = 0;                             // Suspects that are marked as closed or stopped.
  std::map<std::string, int> routes_in_use;  // With their numbers of loaders.
  std::vector<Pin> pins;
  std::vector<Pin> soft_holders;
  std::vector<DuplicateClass> duplicates;  // The most frequent among the suspects.

  // What cutting the pins would free.
  int freed_loaders = 0;
  int64_t freed_classes = 0;
  int64_t freed_bytes = 0;
};

}  // namespace leakloop
