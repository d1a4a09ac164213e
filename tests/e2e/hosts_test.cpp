// Real hosts, each looped by the scenario that `init` writes for a project of tests/fixtures/hosts.

#include <unistd.h>

#include <fmt/format.h>

#include "analyzers/model/finding.h"
#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

struct HostCase {
  std::string project;
  std::string tool;  // "maven", "gradle" or "sbt".
  std::string host;  // For --host, where `init` would choose another.
  std::string env;
  std::string release;  // Of sbt, where it is not that of the fixture.
};

class Hosts : public testing::TestWithParam<HostCase> {
 protected:
  void SetUp() override {
    for (const char* tool : {"maven", "gradle8", "sbt"})
      REQUIRE_TOOL(fs::exists(tools_dir() / tool / "bin"), tool);
    const fs::path fixtures = source_dir() / "tests/fixtures/hosts";
    fs::copy(fixtures / GetParam().project, box_ / "shop", fs::copy_options::recursive);
    fs::copy(fixtures / "shop", box_ / "shop/src/main/java/shop");
    if (!GetParam().release.empty())
      box_.write("shop/project/build.properties", "sbt.version=" + GetParam().release);
    const bool uses_gradle = GetParam().tool == "gradle";
    if (uses_gradle) fs::copy(fixtures / "settings.gradle", box_ / "shop");
    fs::remove(box_ / "shop" / (uses_gradle ? "pom.xml" : "build.gradle"));
  }

  // On two cores, the optimizing compiler would take most of the time.
  Finished in_project(const std::string& command) const {
    return box_.shell(
        fmt::format("export PATH={0}/gradle8/bin:{0}/sbt/bin:$PATH JAVA_HOME={1} "
                    "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 {2}\n"
                    "cd shop && {3}",
                    tools_dir().string(), jdk_home(kSystemJdk).string(), GetParam().env, command));
  }

  Ran run_in(const std::string& mode, const std::string& arguments) const {
    // Tests that run at once would otherwise get the same port from `init`.
    const int port = 20000 + getpid() % 10000;
    const Finished finished =
        in_project(fmt::format("sed -i -E 's/(PORT: )[0-9]+/\\1{0}/' leakloop.yaml && MODE={1} "
                               "leakloop run leakloop.yaml --out ../{1} "
                               "--set loop.iterations=12 {2}",
                               port, mode, arguments));
    return {finished, read_run(box_ / mode)};
  }

  Sandbox box_;
};

TEST_P(Hosts, PassWhenHealthyAndTraceAPlantedLeakToItsLine) {
  const Finished written =
      in_project("leakloop init" + (GetParam().host.empty() ? "" : " --host " + GetParam().host));
  ASSERT_EQ(written.code, 0) << written.err;
  EXPECT_LACKS(written.out, "warning");

  const Ran healthy = run_in("healthy", "");
  fmt::print("{}", healthy.out);
  if (contains(healthy.out, "Error downloading org.scala-sbt"))
    GTEST_SKIP() << "The repository does not offer this release of sbt.";
  ASSERT_EQ(healthy.code, 0) << healthy.log();

  const Ran leaky = run_in("leaky", "--set loop.confirm=0");
  fmt::print("{}", leaky.out);
  ASSERT_EQ(leaky.code, 1) << leaky.log();
  EXPECT_EQ(findings_of(leaky.result.leaks).size(), 1U) << leaky.out;
  EXPECT_CONTAINS(leaky.out,
                  "src/main/java/shop/Prices.java:9, in open:\n      "
                  "Runtime.getRuntime().addShutdownHook(flusher);");
  EXPECT_TRUE(box_.jvms().empty());
}

INSTANTIATE_TEST_SUITE_P(
    Slow, Hosts,
    testing::Values(HostCase{"spring-boot", "maven"}, HostCase{"spring-boot", "gradle"},
                    HostCase{"quarkus", "maven"}, HostCase{"quarkus", "gradle"},
                    HostCase{"war", "maven", "", "CATALINA_OPTS=-Duser.language=de"},
                    HostCase{"war", "gradle", "", "CATALINA_HOME=/usr/share/tomcat10"},
                    HostCase{"war", "maven", "jetty"}, HostCase{"sbt", "sbt"},
                    HostCase{"sbt", "sbt", "", "", "2.0.8"},
                    HostCase{"library", "maven", "library"},
                    HostCase{"library", "gradle", "library"}),
    [](const auto& each) {
      return identifier(each.param.project + " " + each.param.tool + " " + each.param.host +
                        each.param.release);
    });

}  // namespace
}  // namespace leakloop::test
