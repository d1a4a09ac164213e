#include "harness/store/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include <fmt/chrono.h>

#include "harness/os/waiting.h"
#include "reports/reports.h"
#include "support/error.h"
#include "support/regex.h"
#include "support/storage.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr std::array kOwnFiles{"result.json", "junit.xml",      "summary.md",       "report.html",
                               "samples.csv", "scenario.yaml",  kSamplesFile,       kLivesFile,
                               kFindingsFile, "findings.sarif", "code-quality.json"};
constexpr off_t kReserveBytes = off_t{512} << 10;

}  // namespace

FolderLock::FolderLock(const fs::path& folder, bool resumes) {
  std::error_code error;
  fs::create_directories(folder, error);
  folder_ = try_open(folder, O_RDONLY | O_DIRECTORY);
  if (!folder_ || access(folder.c_str(), W_OK) != 0) {
    throw InputError("{}: cannot be the run folder: {}", folder.string(),
                     error ? error.message() : errno_text());
  }
  if (flock(folder_.get(), LOCK_EX | LOCK_NB) != 0) {
    throw InputError("{}: is in use by another run", folder.string());
  }
  if (!resumes && fs::exists(folder / "result.json")) {
    throw InputError("{}: holds an earlier run; choose another --out, or go on with --resume",
                     folder.string());
  }
  for (const char* name : kOwnFiles) {
    if (resumes || !fs::exists(folder / name)) continue;
    throw InputError("{}: holds a file {}, which a run would overwrite; choose another --out",
                     folder.string(), name);
  }
}

fs::path new_folder(const std::string& name) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const std::string stem =
      fmt::format("leakloop-runs/{}-{:%Y%m%d-%H%M%S}", file_name_for(name), local);
  // So that neither Git nor a build's check of licences takes the runs for files of the project.
  std::error_code unwritable;
  if (fs::create_directory("leakloop-runs", unwritable))
    replace_file("leakloop-runs/.gitignore", "*\n");
  fs::path folder = stem;
  for (int number = 2; fs::exists(folder); ++number) folder = fmt::format("{}-{}", stem, number);
  return folder;
}

std::string current_time() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

void Refresh::when_due(const std::function<void()>& write) {
  const double start = monotonic_seconds();
  if (start < next_) return;
  write();
  next_ = monotonic_seconds() + std::max(2.0, 50 * (monotonic_seconds() - start));
}

RunFolder::RunFolder(const fs::path& path, bool resumes)
    : path_(fs::weakly_canonical(fs::absolute(path))), lock_(path, resumes) {
  fs::create_directories(logs());
  fs::create_directories(dumps());
  fs::permissions(dumps(), fs::perms::owner_all);  // A dump holds secrets.
  reserve_disk_space(try_open(path_ / ".reserve", O_WRONLY | O_CREAT), kReserveBytes);
}

void RunFolder::append(const Sample& sample) { samples_.append(reports::journal_line(sample)); }
void RunFolder::append(const DumpFindings& dump) { findings_.append(reports::journal_line(dump)); }
void RunFolder::append(const Turnover& turnover) { lives_.append(reports::journal_line(turnover)); }

void RunFolder::forget() {
  release_reserve();
  for (const char* name : kOwnFiles) fs::remove(path_ / name);
}

void RunFolder::release_reserve() { unlink((path_ / ".reserve").c_str()); }

std::string file_name_for(std::string_view name) {
  constexpr size_t kMostLength = 60;
  std::string text(name);
  const auto is_awkward = [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '.' && c != '_';
  };
  std::ranges::replace_if(text, is_awkward, '-');
  if (text.size() > kMostLength) text.erase(0, text.size() - kMostLength);
  RE2::GlobalReplace(&text, "-+", "-");
  RE2::GlobalReplace(&text, "^[-.]+|[-.]+$", "");
  return text.empty() ? "run" : text;
}

}  // namespace leakloop
