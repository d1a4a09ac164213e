#include "tests/support/gradle.h"

#include <fmt/format.h>

namespace leakloop::test {

void Gradle::SetUp() {
  REQUIRE_TOOL(fs::exists(tools_dir() / "gradle8/bin") && fs::exists(tools_dir() / "gradle9/bin"),
               "Gradle 8 and 9");
  fs::copy(source_dir() / "scenarios" / project(), box_ / "project", fs::copy_options::recursive);
  // On two cores, the optimizing compiler would take most of the time.
  if (project() == "gradle")
    append("gradle.properties", "org.gradle.jvmargs=-Xmx400m -XX:TieredStopAtLevel=1");
}

Finished Gradle::in_project(const std::string& command) const {
  return box_.shell(in_project_command(command));
}

std::string Gradle::in_project_command(const std::string& command) const {
  return fmt::format(
      "export PATH={}/gradle{}/bin:$PATH JAVA_HOME={} "
      "GRADLE_OPTS=\"-XX:TieredStopAtLevel=1 -Dorg.gradle.daemon.registry.base=$PWD/daemons\"\n"
      "cd project\n{}",
      tools_dir().string(), version_, jdk_home(jdk_).string(), command);
}

Ran Gradle::run(const std::string& arguments, const std::string& out) const {
  const Finished finished = in_project(fmt::format("leakloop run --out ../{} {}", out, arguments));
  return {finished, read_run(box_ / out)};
}

int Gradle::start_unrelated_daemon() const {
  box_.write("other/settings.gradle", "");
  in_project("cd ../other && gradle -Dorg.gradle.jvmargs=-Xmx200m help");
  return box_.jvms().at(0);
}

void Gradle::add_fixture(const fs::path& file, const fs::path& folder) const {
  fs::create_directories(box_ / "project" / folder);
  fs::copy(source_dir() / "tests/fixtures" / file, box_ / "project" / folder);
}

void Gradle::append(const std::string& file, const std::string& text) const {
  box_.write("project/" + file, box_.read("project/" + file) + text + "\n");
}

}  // namespace leakloop::test
