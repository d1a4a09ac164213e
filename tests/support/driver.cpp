#include "tests/support/driver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include "support/text.h"

namespace leakloop::test {
namespace {

void compile(const Sandbox& box, const Driver& driver, const std::string& name,
             const std::string& source, const std::string& folder) {
  box.write(fmt::format("src/{}.java", name),
            "import java.util.*;\nimport java.util.concurrent.*;\n" + source);
  const Finished compiled = box.shell(
      fmt::format("rm -rf {0} && mkdir {0} && {1}/bin/javac -J-XX:TieredStopAtLevel=1 "
                  "-proc:none {2} -d {0} -cp {3} src/{4}.java",
                  folder, shell_quoted(jdk_home(driver.jdk).string()), driver.javac_flags,
                  shell_quoted(fmt::format("boot:{}", fmt::join(driver.shared, ":"))), name));
  EXPECT_EQ(compiled.code, 0) << compiled.err;
}

}  // namespace

std::string scenario_for(const Sandbox& box, const Driver& driver) {
  if (!driver.boot.empty()) {
    compile(box, driver, "Boot",
            fmt::format(
                "public class Boot implements Callable<Object> {{\npublic static Object shared;\n"
                "public Object call() throws Exception {{\n{}\nreturn null;\n}}\n}}\n",
                driver.boot),
            "boot");
  }
  compile(box, driver, "Driver",
          fmt::format("public class Driver implements Callable<Object>, AutoCloseable {{\n{}\n"
                      "public Object call() throws Exception {{\n{}\nreturn null;\n}}\n"
                      "public void close() throws Exception {{\n{}\n}}\n}}\n",
                      driver.members, driver.call, driver.close),
          "app");
  return scenario_for_compiled(driver);
}

std::string scenario_for_compiled(const Driver& driver) {
  YAML::Node library;
  library["jars"] = "app";
  library["driver"] = "Driver";
  library["shared"] = driver.shared;
  if (!driver.boot.empty()) {
    library["shared"].push_back("boot");
    library["shared_driver"] = "Boot";
  }
  YAML::Node root;
  root["env"]["JAVA_HOME"] = jdk_home(driver.jdk).string();
  root["witness"] = "never";
  root["target"]["reload"] = library;
  root["target"]["jvm_args"] = "-XX:TieredStopAtLevel=1 " + driver.flags;
  return YAML::Dump(root) + "\nloop:\n  settle: 100ms\n  confirm: 0\n  timeout: 1m\n";
}

bool has_maven() { return fs::exists(tools_dir() / "maven/bin/mvn"); }

std::string fetch_jar(const Sandbox& box, const std::string& coordinates) {
  const std::string folder = identifier(coordinates);
  if (!fs::exists(box / folder)) {
    const Finished fetched =
        box.shell(fmt::format("MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -q dependency:copy "
                              "-Dartifact={} -DoutputDirectory={}",
                              coordinates, folder));
    EXPECT_EQ(fetched.code, 0) << fetched.out;
  }
  return fs::directory_iterator(box / folder)->path();
}

fs::path last_dump(const Sandbox& box, const Ran& ran) {
  return box / "out" /
         ran.result.targets.at(0).dumps.at(ran.result.targets.at(0).dumps.size() - 1).file;
}

}  // namespace leakloop::test
