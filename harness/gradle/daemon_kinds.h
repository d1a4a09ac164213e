#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "harness/os/processes.h"

namespace leakloop::gradle {

// What is known of one kind of build daemon.
struct DaemonKind {
  // What its log says once it has served a build of this run.
  enum class Sign : uint8_t {
    kVariableName,  // The name of the variable that marks the run's commands.
    kProjectPath,
  };

  std::string_view name;
  std::string_view main_class;
  std::string_view log_glob;  // Of the log that it keeps open.
  // Tells a log that may have any name: the daemon also keeps its path with this suffix open.
  std::string_view log_lock_suffix;
  Sign sign;
  std::string_view summary_sign;      // Marks the line that counts a build's tasks, if it logs one.
  std::string_view options_variable;  // Gives system properties to the client that starts it.
  std::string_view enabling_option;  // Beats a property that turns the daemon off, if there is one.
  std::string_view private_registry;  // The option that hides other daemons; "{}" is a folder.
  std::string_view flags_option;      // The option that gives it JVM flags, up to the "=".
  std::string_view flags_property;    // Where gradle.properties has the project's own flags.
  std::string_view default_flags;     // Which the option would otherwise drop.
  std::string_view single_use_sign;   // What a build prints if its daemon will end with it.
  bool has_workers = false;           // It keeps Gradle's compiler workers from build to build.
  double expires_at;  // The share of a metaspace cap at which it quits after the build, if any.
};

inline std::span<const DaemonKind> daemon_kinds() {
  static constexpr std::array kKinds{
      DaemonKind{
          .name = "gradle",
          .main_class = "org.gradle.launcher.daemon.bootstrap.GradleDaemon",
          .log_glob = "*/daemon-*.out.log",
          .sign = DaemonKind::Sign::kVariableName,
          .summary_sign = " actionable task",
          .options_variable = "GRADLE_OPTS",
          .enabling_option = "-Dorg.gradle.daemon=true",
          .private_registry = "-Dorg.gradle.daemon.registry.base={}",
          .flags_option = "-Dorg.gradle.jvmargs",
          .flags_property = "org.gradle.jvmargs",
          .default_flags = "-Xmx512m -XX:MaxMetaspaceSize=384m",
          .single_use_sign = "single-use Daemon process will be forked",
          .has_workers = true,
          .expires_at = 0.8,
      },
      DaemonKind{
          .name = "kotlin",
          .main_class = "org.jetbrains.kotlin.daemon.KotlinCompileDaemon",
          .log_glob = "*",  // The property kotlin.daemon.log.path may name any file.
          .log_lock_suffix = ".lck",
          .sign = DaemonKind::Sign::kProjectPath,
          .options_variable = "GRADLE_OPTS",
          .private_registry = "-Dkotlin.daemon.options=runFilesPath={}",
          .flags_option = "-Dorg.gradle.project.kotlin.daemon.jvmargs",
          .flags_property = "kotlin.daemon.jvmargs",
          .default_flags = "",
          .expires_at = 0,
      },
  };
  return kKinds;
}

inline const DaemonKind& daemon_kind(std::string_view name) {
  return *std::ranges::find(daemon_kinds(), name, &DaemonKind::name);
}

inline bool is_daemon(int pid, const DaemonKind& kind) {
  return std::ranges::count(arguments_of(pid), kind.main_class) > 0;
}

// Gradle looks upward for the settings file.
fs::path root_of_build(const fs::path& dir);

}  // namespace leakloop::gradle
