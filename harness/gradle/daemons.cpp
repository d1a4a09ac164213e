// What the kinds of daemon are, and when they end.

#include "harness/gradle/daemon_kinds.h"
#include "harness/gradle/gradle.h"
#include "harness/os/logs.h"
#include "harness/os/waiting.h"

namespace leakloop::gradle {

std::vector<std::string_view> daemon_names() {
  std::vector<std::string_view> names;
  for (const DaemonKind& kind : daemon_kinds()) names.push_back(kind.name);
  return names;
}

bool is_any_daemon(int pid) {
  return std::ranges::any_of(daemon_kinds(),
                             [&](const DaemonKind& kind) { return is_daemon(pid, kind); });
}

// Gradle watches only the collectors that it knows.
double expiry_share(int pid, std::string_view collector) {
  if (collector == "ZGC" || collector == "Shenandoah") return 0;
  for (const DaemonKind& kind : daemon_kinds()) {
    if (is_daemon(pid, kind)) return kind.expires_at;
  }
  return 0;
}

// Gradle sets a daemon's system properties for each build, not at its start.
bool is_given_at_start(std::string_view option) { return !option.starts_with("-D"); }

std::string why_daemon_cannot_leak(std::string_view kind, int pid, const fs::path& build_log) {
  // Such a daemon takes a moment to go. Another build of the same iteration may have one that
  // stays.
  constexpr double kSecondsToEnd = 5;
  const std::string_view sign = daemon_kind(kind).single_use_sign;
  const bool is_single_use = !sign.empty() && log_mentions(build_log, sign);
  if (!is_single_use || !wait_until([&] { return !status_of(pid); }, kSecondsToEnd)) return "";
  return "The build runs in a Gradle daemon that ends with it, so nothing can leak from build to "
         "build. Take --no-daemon or -Dorg.gradle.daemon=false off its command line.";
}

std::string_view advice_without_daemon() {
  return "Check that the command uses one and leaves it running (no --no-daemon or "
         "-Dorg.gradle.daemon=false on its command line), and that it has work to do.";
}

fs::path root_of_build(const fs::path& dir) {
  for (fs::path folder = dir; folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "settings.gradle") || fs::exists(folder / "settings.gradle.kts")) {
      return folder;
    }
  }
  return dir;
}

}  // namespace leakloop::gradle
