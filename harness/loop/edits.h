#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/support/file.h"

namespace leakloop {

// What an edit appends to a file of this kind so that its compiled form changes; or empty.
std::string_view usual_edit(const fs::path& file);

// Edits the user's files between builds. Each original goes into the run folder first, so that
// it outlives even kill -9.
class Edits {
 public:
  explicit Edits(const fs::path& run_folder) : store_(run_folder / "originals") {}

  // Makes the file its original plus `append`, with "{n}" replaced by `word`.
  void apply(const fs::path& file, const std::string& append, const std::string& word);

  // Puts back what the folder holds, whichever process stored it. Returns those files.
  std::vector<fs::path> restore();

  bool has_originals() const { return !notes().empty(); }

 private:
  std::vector<fs::path> notes() const;  // Each names the file whose original lies beside it.

  fs::path store_;
  std::map<fs::path, std::string> originals_;
};

}  // namespace leakloop
