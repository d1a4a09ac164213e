// A daemon's log tells whether it served this run's builds.

#include <algorithm>
#include <map>

#include "harness/gradle/daemon_kinds.h"
#include "harness/gradle/gradle.h"
#include "harness/os/logs.h"
#include "support/text.h"

namespace leakloop::gradle {
namespace {

class FollowedDaemons : public DaemonLogs {
 public:
  FollowedDaemons(const DaemonKind& kind, const fs::path& dir, const std::string& marker)
      : kind_(kind),
        marker_(marker),
        sign_(kind.sign == DaemonKind::Sign::kVariableName ? marker
                                                           : (root_of_build(dir) / "").string()) {}

  void skip_the_past() override { watch_new_daemons(LogFollower::From::kEnd); }

  std::vector<DaemonNews> read_news() override {
    watch_new_daemons(LogFollower::From::kStart);
    std::vector<DaemonNews> news;
    news.reserve(daemons_.size());
    for (auto& [pid, daemon] : daemons_) news.push_back(news_of(pid, daemon));
    return news;
  }

 private:
  struct Daemon {
    fs::path log_path;
    LogFollower log;
    bool was_started_by_us;
  };

  // An iteration may hold several builds, and is up to date only if all of them are.
  DaemonNews news_of(int pid, Daemon& daemon) const {
    bool served = false;
    bool has_summary = false;
    bool executed = false;
    daemon.log.read_lines([&](std::string_view line) {
      served = served || contains(line, sign_);
      if (kind_.summary_sign.empty() || !contains(line, kind_.summary_sign)) return;
      has_summary = true;
      executed = executed || contains(line, " executed");
    });
    return {pid, daemon.log_path, daemon.was_started_by_us, served, has_summary && !executed};
  }

  bool is_log(const fs::path& file, const std::vector<fs::path>& open_files) const {
    return matches_glob(std::string(kind_.log_glob), file) &&
           std::ranges::count(open_files, fs::path(file) += kind_.log_lock_suffix) > 0;
  }

  void watch_new_daemons(LogFollower::From from) {
    for (const int pid : all_pids()) {
      if (daemons_.contains(pid) || !is_daemon(pid, kind_)) continue;
      const std::vector<fs::path> files = open_files_of(pid);
      for (const fs::path& file : files) {
        if (!is_log(file, files)) continue;
        const bool is_new = from == LogFollower::From::kStart;
        daemons_.try_emplace(
            pid, Daemon{file, LogFollower(file, from), is_new && has_variable(pid, marker_)});
      }
    }
  }

  const DaemonKind& kind_;
  std::string marker_;
  std::string sign_;
  std::map<int, Daemon> daemons_;
};

}  // namespace

std::unique_ptr<DaemonLogs> follow_daemons(std::string_view kind, const fs::path& dir,
                                           const std::string& marker) {
  return std::make_unique<FollowedDaemons>(daemon_kind(kind), dir, marker);
}

}  // namespace leakloop::gradle
