#pragma once

#include <functional>
#include <string>

#include "harness/store/journal.h"
#include "harness/store/stored_run.h"

namespace leakloop {

// Keeps other runs out of a folder, which it creates, for as long as it exists.
class FolderLock {
 public:
  // Refuses a folder in use; and one that holds an earlier run, unless that is to be resumed.
  FolderLock(const fs::path& folder, bool resumes);

 private:
  Descriptor folder_;
};

// One that does not exist yet, below the current folder.
fs::path new_folder(const std::string& name);

// As result.json has it.
std::string current_time();

// Rendering takes longer as a run grows, so it is done ever more rarely.
class Refresh {
 public:
  void when_due(const std::function<void()>& write);

 private:
  double next_ = 0;
};

// The folder of one run, while it runs.
class RunFolder {
 public:
  RunFolder(const fs::path& path, bool resumes);

  const fs::path& path() const { return path_; }
  fs::path logs() const { return path_ / "logs"; }
  fs::path dumps() const { return path_ / "dumps"; }

  // Each is on disk when this returns.
  void append(const Sample& sample);
  void append(const Turnover& turnover);
  void append(const DumpFindings& dump);

  // A run that was refused is no run, and must not block its folder. Its logs stay.
  void forget();

  // Frees the space that was set aside, so that the last reports fit even on a full disk.
  void release_reserve();

 private:
  fs::path path_;
  FolderLock lock_;
  Journal samples_{path_ / kSamplesFile};
  Journal lives_{path_ / kLivesFile};
  Journal findings_{path_ / kFindingsFile};
};

// For a name that must be one harmless part of a path.
std::string file_name_for(std::string_view name);

}  // namespace leakloop
