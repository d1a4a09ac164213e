#include <algorithm>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/init/hosts.h"
#include "harness/workload/programs.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::cli {

int init(const std::string& file, const std::string& host) {
  if (fs::exists(file))
    throw InputError(
        "{}: exists already, and is left as it is; delete it, or give `init` another name", file);
  check_writable(file);
  const Project project(fs::current_path());
  const auto has_commands = [&](const HostKind& kind) {
    return !kind.needs_build || project.uses_gradle() || project.uses_maven();
  };
  const auto fits = [&](const HostKind& kind) { return has_commands(kind) && kind.fits(project); };
  const HostKind& chosen = *std::ranges::find_if(host_kinds(), [&](const HostKind& kind) {
    return host.empty() ? fits(kind) : kind.name == host;
  });
  if (!has_commands(chosen))
    throw InputError("--host {}: needs a Gradle or Maven project, and this folder holds none",
                     host);
  std::string text = starter_for(chosen, project);
  const fs::path dir = fs::relative(".", fs::absolute(file).parent_path());
  if (dir != ".") text += fmt::format("\ndir: {}\n", YAML::Dump(YAML::Node(dir.string())));
  replace_file(file, text);

  const auto say = [](const std::string& line) { print(printable(line) + "\n"); };
  say(fmt::format("Wrote {}, which {}. Read it, then: leakloop run {}", file, chosen.loops,
                  shell_quoted(file)));
  for (const std::string& gap : missing_programs(load_scenario(file, {}))) say("  warning: " + gap);
  for (const HostKind& other : host_kinds().first(host_kinds().size() - 1)) {
    if (&other != &chosen && fits(other))
      say(fmt::format("With --host {}, it would write one that {}.", other.name, other.loops));
  }
  return 0;
}

}  // namespace leakloop::cli
