#include "tests/support/java.h"

#include <fmt/format.h>

#include "harness/store/run_folder.h"
#include "support/text.h"

namespace leakloop::test {

fs::path jdk_home(int version) {
  if (version == kSystemJdk) return fs::canonical("/usr/bin/javac").parent_path().parent_path();
  const fs::path conda = tools_dir() / fmt::format("jdk{}", version);
  for (const fs::path& home : {conda / "lib/jvm", conda}) {
    if (fs::exists(home / "bin/java")) return home;
  }
  const fs::path system = jdk_home(kSystemJdk);
  const std::string release = try_read(system / "release").value_or("");
  return contains(release, fmt::format("JAVA_VERSION=\"{}.", version)) ? system : fs::path();
}

std::string Host::command() const {
  const std::string fixtures = binary_dir() / "tests/fixtures";
  std::string class_path = fixtures + "/host.jar";
  for (const char* part : {"databind", "core", "annotations"}) {
    if (name == "library-cache") class_path += fmt::format(":/usr/share/java/jackson-{}.jar", part);
  }
  // In so small a heap, soft references would expire within seconds.
  const bool is_soft = contains(name + env, "soft") || name == "resource-bundle";
  // Jackson's cache has a limit, so it leaks only what is closed.
  const std::string all_env = env + (name == "library-cache" ? " CLOSE=1" : "");
  const std::string all_flags = flags + (is_soft ? " -XX:SoftRefLRUPolicyMSPerMB=1000000" : "");
  return fmt::format(
      "env CASE={0} {1} JNI_LIBRARY={2} "
      "JDK_JAVA_OPTIONS=--add-opens=java.desktop/sun.awt=ALL-UNNAMED "
      "{3} -Xmx256m -XX:TieredStopAtLevel=1 -Djava.awt.headless=true {4} -cp {5} fixture.Host {6} "
      "port",
      name, all_env, shell_quoted(fixtures + "/libglobal_refs.so"),
      shell_quoted((jdk_home(jdk) / "bin/java").string()), all_flags, shell_quoted(class_path),
      shell_quoted(fixtures + "/plugin.jar"));
}

std::string request(const std::string& path) {
  return "curl -fsS http://127.0.0.1:$(cat port)" + shell_quoted(path);
}

std::string scenario_for(const std::string& target) {
  return fmt::format(
      "witness: never\ntarget:\n  {}\nloop:\n  run: {}\n  settle: 100ms\n  confirm: 0\n  timeout: "
      "1m\n",
      target, request("/reload"));
}

std::string launching(const Host& host) {
  return scenario_for(
      fmt::format("name: host\n  launch: {}\n  ready: {{log: listening}}", host.command()));
}

int start_host(const Sandbox& box, const Host& host, const std::string& prefix) {
  const int pid = box.start(prefix + host.command(), "host.log").pid();
  box.await_text("host.log", "listening");
  return pid;
}

std::string Ran::note(const std::string& kind) const {
  for (const Note& each : result.notes) {
    if (name_of(each.kind) == kind) return each.text;
  }
  return "";
}

RunResult read_run(const fs::path& folder) {
  if (!fs::exists(folder / "result.json")) return {};
  std::variant<RunResult, Batch> stored = read_folder(folder);
  return std::holds_alternative<Batch>(stored) ? RunResult() : std::get<RunResult>(stored);
}

Ran run(const Sandbox& box, const std::string& arguments, const std::string& out) {
  const Finished finished =
      box.shell(fmt::format("leakloop run --out {} {}", shell_quoted(out), arguments));
  return {finished, read_run(box / out)};
}

Ran run_scenario(const Sandbox& box, const std::string& yaml, const std::string& arguments) {
  box.write("scenario.yaml", yaml);
  fs::remove_all(box / "out");
  return run(box, "scenario.yaml " + arguments);
}

}  // namespace leakloop::test
