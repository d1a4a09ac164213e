// The options that make a build use a daemon, and give that daemon a scenario's flags.

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/gradle/daemon_kinds.h"
#include "harness/gradle/gradle.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::gradle {
namespace {

// The last value of a key in the text of a .properties file.
std::optional<std::string> find_property(std::string_view text, std::string_view key) {
  std::string joined(text);
  RE2::GlobalReplace(&joined, RE2(R"((?m)^[ \t]*[#!].*)", RE2::Latin1), "");
  RE2::GlobalReplace(&joined, RE2(R"(\\\r?\n[ \t]*)", RE2::Latin1), "");
  const RE2 entry(R"([ \t]*)" + RE2::QuoteMeta(as_piece(key)) + R"((?:[ \t]*[=:]|[ \t])[ \t]*(.*))",
                  RE2::Latin1);
  std::optional<std::string> found;
  for (const std::string_view line : lines_of(joined)) {
    if (std::string value; full_match(line, entry, &value)) {
      RE2::GlobalReplace(&value, RE2(R"(\\(.))", RE2::Latin1), "\\1");
      found = trimmed(value);
    }
  }
  return found;
}

// The last value of "-Dname" among JVM options.
std::optional<std::string> find_option(std::string_view options, std::string_view name) {
  const RE2 given(
      fmt::format(R"re("{0}=([^"]*)"|'{0}=([^']*)'|{0}=(?:"([^"]*)"|'([^']*)'|(\S*)))re",
                  RE2::QuoteMeta(as_piece(name))));
  std::optional<std::string> found;
  re2::StringPiece rest = as_piece(options);
  for (std::array<std::string, 5> forms; RE2::FindAndConsume(&rest, given, forms.data(), &forms[1],
                                                             &forms[2], &forms[3], &forms[4]);) {
    found = fmt::to_string(fmt::join(forms, ""));
  }
  return found;
}

fs::path gradle_user_home(const std::string& options, const Environment& environment) {
  if (const auto given = find_option(options, "-Dgradle.user.home")) return *given;
  if (std::string home = variable_of(environment, "GRADLE_USER_HOME"); !home.empty()) return home;
  // Java asks the user database, where containers often have another home than $HOME.
  const passwd* user = getpwuid(getuid());
  const std::string home = user == nullptr ? variable_of(environment, "HOME") : user->pw_dir;
  return fs::path(find_option(options, "-Duser.home").value_or(home)) / ".gradle";
}

// Looked for in the order in which Gradle lets them win.
std::string own_flags(const DaemonKind& kind, const fs::path& dir, const Environment& environment) {
  const std::string options = variable_of(environment, std::string(kind.options_variable));
  if (const auto given = find_option(options, kind.flags_option)) return *given;
  for (const fs::path& folder :
       {dir / gradle_user_home(options, environment), root_of_build(dir)}) {
    const std::string text = try_read(folder / "gradle.properties").value_or("");
    if (const auto value = find_property(text, kind.flags_property)) return *value;
  }
  return std::string(kind.default_flags);
}

}  // namespace

void add_daemon_options(std::span<const WantedDaemon> daemons, bool isolated, const fs::path& dir,
                        const fs::path& run_folder, Environment& environment) {
  const auto needs_own_daemon = [&](const WantedDaemon& daemon) {
    return isolated || !daemon.flags.empty();
  };
  const auto add = [&](const DaemonKind& kind, const std::string& option) {
    const std::string variable(kind.options_variable);
    environment[variable] = variable_of(environment, variable) + " " + shell_quoted(option);
  };
  for (const WantedDaemon& daemon : daemons) {
    const DaemonKind& kind = daemon_kind(daemon.kind);
    if (!kind.enabling_option.empty()) add(kind, std::string(kind.enabling_option));
  }
  if (std::ranges::none_of(daemons, needs_own_daemon)) return;
  for (const DaemonKind& kind : daemon_kinds()) {
    const fs::path registry = run_folder / "daemons" / kind.name;
    add(kind, fmt::format(fmt::runtime(kind.private_registry), registry.string()));
  }
  for (const WantedDaemon& daemon : daemons) {
    if (daemon.flags.empty()) continue;
    const DaemonKind& kind = daemon_kind(daemon.kind);
    const std::string flags =
        fmt::format("{} {}", own_flags(kind, dir, environment), fmt::join(daemon.flags, " "));
    add(kind, fmt::format("{}={}", kind.flags_option, trimmed(flags)));
  }
}

}  // namespace leakloop::gradle
