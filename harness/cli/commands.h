#pragma once

// One function for each command. Each returns the exit code, or throws an InputError.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/scenario/scenario.h"

namespace leakloop::cli {

struct RunOptions {
  std::vector<std::string> scenarios;  // Files and folders.
  std::vector<std::string> command;    // What came after "--".
  bool is_suite = false;               // For `test`.
  std::optional<Library> library;      // For `reload` and `repeat`.
  std::string out;
  std::vector<std::string> set;
  std::vector<std::string> only;
  bool resume = false;
  bool bisect = false;
  bool json = false;
};

struct DumpOptions {
  std::string file;
  bool partial = false;
  bool json = false;
  unsigned threads = 0;
  std::string max_memory;
};

struct CodeOptions {
  std::vector<std::string> sources;
  std::vector<std::string> class_path;
};

struct ServeOptions {
  DumpOptions dump;  // Its file may be a run folder.
  CodeOptions code;
  std::string target;
  int port = 0;
};

struct AnalyzeOptions {
  DumpOptions dump;
  CodeOptions code;
  std::vector<std::string> loaders;
  std::string html;
  std::string sarif;
  std::string code_quality;
};

struct InspectOptions {
  DumpOptions dump;
  std::string view;
  std::string class_name;
  std::string by = "class";
  bool shallow = false;
  std::vector<std::string> follow;
  int top = -1;  // Unset: a screenful for people, and for JSON all but the dominator tree.
  size_t depth = 3;
};

struct CompareOptions {
  std::string before;
  std::string after;
  bool json = false;
  std::string html;
};

struct ReportOptions {
  std::vector<std::string> folders;
  std::string out;
  bool accept = false;
  bool annotations = false;
  std::string reason = "Accepted with `leakloop report --accept`; say why here.";
  std::string known;
  bool json = false;
};

struct TrendOptions {
  std::vector<std::string> files;
  std::vector<size_t> diff;
  int top = -1;
  bool json = false;
  bool csv = false;
  std::string html;
};

struct WatchOptions {
  int pid = 0;
  std::string out;
  std::string interval = "10s";
  std::string duration;
  int count = 0;
  bool gc = false;
  bool histogram = false;
  std::string dump_at;
  std::string dump_dir;
  std::string confirm;
  bool json = false;
};

int run(const RunOptions& options);
int check(const std::string& file, const std::vector<std::string>& set);
int demo(const std::string& out);
int init(const std::string& file, const std::string& host);
int jvms();
int analyze(const AnalyzeOptions& options);
int inspect(const InspectOptions& options);
int serve(const ServeOptions& options);
int trend(const TrendOptions& options);
int watch(const WatchOptions& options);
int compare(const CompareOptions& options);
int report(const ReportOptions& options);
int restore(const std::string& folder);

}  // namespace leakloop::cli
