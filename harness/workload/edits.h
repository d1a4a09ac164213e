#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/file.h"

namespace leakloop {

// Edits the user's files between builds. Each original goes into the run folder first, so that
// it outlives even kill -9.
class Edits {
 public:
  explicit Edits(const fs::path& run_folder) : store_(run_folder / "originals") {}

  // Replaces the line that the last edit appended by `append`, with `word` for "{n}".
  void apply(const fs::path& file, const std::string& append, const std::string& word);

  struct Restored {
    fs::path file;
    fs::path original;
    bool differs = false;  // Somebody else changed the file too.

    std::string describe() const;
  };

  // Takes the appended lines out again, whichever process stored them, and keeps any other change.
  std::vector<Restored> restore();

  bool has_originals() const { return !notes().empty(); }

 private:
  std::vector<fs::path> notes() const;  // Each names the file whose original lies beside it.

  fs::path store_;
  std::map<fs::path, fs::path> copies_;
};

}  // namespace leakloop
