// The commands beside `run`, and the ready scenarios that need no Gradle.

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/heap_builder.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Commands : public testing::Test {
 protected:
  static std::string ready_scenario(const char* name) {
    return shell_quoted((source_dir() / "scenarios" / name).string());
  }

  Sandbox box_;
};

TEST_F(Commands, TheDemoLeaksAndItsTwinPasses) {
  const Finished demo = box_.shell("leakloop demo --out 'a b'");
  EXPECT_EQ(demo.code, 0) << demo.out << demo.err;
  EXPECT_CONTAINS(demo.out, "com.acme.Host.listeners keeps com.acme.greeter.Greeter.");
  EXPECT_CONTAINS(demo.out, "com.acme.OrderHistory.orders leaks 20 entries in each iteration");
  EXPECT_CONTAINS(demo.out, "Greeter.java:12, in start:\n      Host.addListener(this);");
  EXPECT_EQ(read_run(box_ / "a b/plugin-fixed").verdict, Verdict::kPass);
  EXPECT_EQ(read_run(box_ / "a b/service-leak").iterations, 30);  // Nothing empties its list.
}

TEST_F(Commands, TomcatLeaksThroughAThreadUnlessItIsStopped) {
  REQUIRE_TOOL(fs::exists("/usr/share/tomcat10-admin"), "Tomcat 10");
  const std::string shorter = " --set loop.iterations=10 --set loop.confirm=0";
  const Ran leak = run(box_, ready_scenario("tomcat/leak.yaml") + shorter, "leak");
  ASSERT_EQ(leak.code, 1) << leak.log();
  EXPECT_EQ(leak.result.leaks.at(0).family,
            "org.apache.catalina.loader.ParallelWebappClassLoader (shop)");
  ASSERT_EQ(leak.result.leaks.at(0).pins.size(), 1U) << leak.out;
  EXPECT_EQ(name_of(leak.result.leaks.at(0).pins[0].cause), "running-thread");
  EXPECT_CONTAINS(leak.result.leaks.at(0).pins[0].root, "price-refresher");
  EXPECT_CONTAINS(leak.out, "ShopServlet.java:19, in init:\n      refresher.start();");
  EXPECT_CONTAINS(box_.shell("leakloop analyze leak/dumps/*10.hprof").out,
                  "SUSPECTS  9 loaders may have leaked.");

  const Ran fixed = run(box_, ready_scenario("tomcat/fixed.yaml") + shorter, "fixed");
  EXPECT_EQ(fixed.code, 0) << fixed.log();
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Commands, TomcatsQuietlyFailingReloadIsInconclusive) {
  REQUIRE_TOOL(fs::exists("/usr/share/tomcat10-admin"), "Tomcat 10");
  const Ran ran = run(
      box_, ready_scenario("tomcat/leak.yaml") + " --set 'loop.run=./tomcat.sh redeploy-nothing'");
  EXPECT_EQ(ran.code, 3) << ran.log();
}

TEST_F(Commands, AnalyzeReadsRealDumpsInEveryForm) {
  REQUIRE_TOOL(!jdk_home(25).empty(), "JDK 25");
  const int pid = start_host(box_, {"class-value", 25});
  const std::string jcmd = fmt::format("{}/bin/jcmd {} GC.heap_dump", jdk_home(25).string(), pid);
  box_.shell(fmt::format(
      "for i in 1 2 3 4 5; do {0}; done; {1} -all $PWD/all; {1} $PWD/live; {1} -gz=1 $PWD/packed",
      request("/reload"), jcmd));
  for (const char* dump : {"all", "live", "packed"}) {
    const Finished ran =
        box_.shell(fmt::format("leakloop analyze {} --json --html report.html", dump));
    ASSERT_EQ(ran.code, 1) << dump << ran.err;
    EXPECT_EQ(nlohmann::json::parse(ran.out).at("leaks").at(0).at("loaders"), 4) << dump;
  }
  for (const char* view :
       {"summary", "loaders", "duplicates", "histogram", "histogram --shallow --by package",
        "dominators", "paths fixture.PluginLoader --follow soft,weak"}) {
    EXPECT_EQ(box_.shell(fmt::format("leakloop inspect live {}", view)).code, 0) << view;
    EXPECT_TRUE(nlohmann::json::accept(
        box_.shell(fmt::format("leakloop inspect packed {} --json", view)).out))
        << view;
  }
}

TEST_F(Commands, GarbageInADumpThatIsNotLiveIsNoSuspect) {
  const int pid = start_host(box_, {.env = "CLOSE=1"});
  box_.shell(fmt::format("for i in 1 2 3 4 5; do {}; done; jcmd {} GC.heap_dump -all $PWD/all",
                         request("/reload"), pid));
  EXPECT_CONTAINS(box_.shell("leakloop inspect all duplicates").out, "5  plugin.Leaks");
  EXPECT_EQ(box_.shell("leakloop analyze all").code, 0);
}

TEST_F(Commands, ADamagedDumpIsNeverClean) {
  const std::string whole = HeapBuilder().write();
  box_.write("cut.hprof", whole.substr(0, whole.size() - 20));
  const Finished refused = box_.shell("leakloop analyze cut.hprof");
  EXPECT_EQ(refused.code, 2);
  EXPECT_CONTAINS(refused.err, "cut.hprof: the dump is damaged at offset");
  const Finished partial = box_.shell("leakloop analyze cut.hprof --partial");
  EXPECT_EQ(partial.code, 3);
  EXPECT_CONTAINS(partial.out, "partial analysis");
}

TEST_F(Commands, InitWritesAValidScenarioForEachKindOfProject) {
  for (const auto& [file, content, sign] : std::vector<std::array<std::string, 3>>{
           {"a/settings.gradle", "", "gradle assemble "},
           {"b/gradlew", "", "./gradlew assemble "},
           {"c/build.gradle.kts", "id(\"com.android.application\")", "assembleDebug"},
           {"d/pom.xml", "", "reload:"},
           {"e/pom.xml", "<packaging>war</packaging>", "catalina.sh"},
           {"g/pom.xml", "<packaging>war</packaging> jetty-maven-plugin", "start.jar"},
           {"h/build.gradle", "plugins { id 'war' }", "gradle --no-daemon --quiet war"},
           {"i/pom.xml", "spring-boot-devtools", "mvn --batch-mode spring-boot:run"},
           {"j/build.gradle.kts", "id(\"io.quarkus\")", "quarkusDev"},
           {"k/build.sbt", "", "send: run"},
           {"l/shop.jar", "", "jars: \"*.jar\""},
           {"m/conf/server.xml", "", "manager/text/reload"},
           {"n/pom.xml", "spring-boot-starter-web", "package spring-boot:repackage"},
           {"o/build.gradle", "libs.spring.boot.starter.webflux", "bootJar"},
           {"p/pom.xml", "spring-boot-starter-web spring-boot-devtools", "spring-boot:run"},
           {"q/pom.xml", "<mainClass>", "reload:"},
           {"f/README", "", "./redeploy.sh"}}) {
    box_.write(file, content);
    const std::string folder = file.substr(0, 1);
    const Finished ran =
        box_.shell(fmt::format("cd {} && leakloop init && leakloop check leakloop.yaml", folder));
    EXPECT_EQ(ran.code, 0) << ran.err;
    EXPECT_CONTAINS(box_.read(folder + "/leakloop.yaml"), sign);
  }
  EXPECT_CONTAINS(box_.shell("cd a && leakloop init").err, "exists already");
  box_.shell("cd b && mkdir ci && leakloop init ci/l.yaml");
  EXPECT_CONTAINS(box_.read("b/ci/l.yaml"), "\ndir: ..\n");
}

TEST_F(Commands, TheGradleStarterEditsTheBuildLogicAndSaysWhatElseFits) {
  fs::copy(source_dir() / "scenarios/ksp2", box_ / "p", fs::copy_options::recursive);
  const Finished ran = box_.shell("cd p && touch gradlew && leakloop init new.yaml");
  EXPECT_EQ(YAML::Load(box_.read("p/new.yaml"))["loop"]["before"]["edit"].as<std::string>(),
            "buildSrc/src/main/java/Versions.java");
  EXPECT_CONTAINS(ran.out, "With --host library");
  EXPECT_CONTAINS(box_.shell("leakloop check p/new.yaml").out,
                  "./gradlew, which is not executable");
}

TEST_F(Commands, TheStartersForCallsAndRequestsAreValidWithEachBuildTool) {
  for (const char* file : {"pom.xml", "build.gradle", "shop.jar"}) {
    for (const char* host : {"repeat", "service"}) {
      const Finished ran =
          box_.shell(fmt::format("mkdir {0}-{1} && cd {0}-{1} && touch {1} && leakloop init --host "
                                 "{0} && leakloop check leakloop.yaml",
                                 host, file));
      EXPECT_EQ(ran.code, 0) << host << " " << file << ": " << ran.err;
    }
  }
}

TEST_F(Commands, TheMavenStarterFitsTheDaemonOfMvndAndNoPlainMaven) {
  box_.shell("touch pom.xml mvnd && chmod +x mvnd && PATH=$PWD:$PATH leakloop init");
  const RE2 match(YAML::Load(box_.read("leakloop.yaml"))["target"]["match"].as<std::string>());
  const std::string launcher = "org.codehaus.plexus.classworlds.launcher.Launcher";
  EXPECT_TRUE(partial_match(launcher, match));
  EXPECT_FALSE(partial_match(launcher + " package", match));
}

TEST_F(Commands, OutputThatCannotBeWrittenIsAnError) {
  box_.write("s.yaml", "target: {pid: 1}\nloop: {run: 'true'}");
  for (const char* arguments : {"check s.yaml", "--help", "--version", "reference man"}) {
    const Finished ran = box_.shell(fmt::format("leakloop {} >/dev/full", arguments));
    EXPECT_EQ(ran.code, 2) << arguments;
    EXPECT_CONTAINS(ran.err, "cannot write standard output: No space left");
  }
}

TEST_F(Commands, BadUsageExitsWithTwo) {
  box_.write("s.yaml", "target: {pid: 1}\nloop: {rnu: x}");
  for (const char* arguments :
       {"", "frobnicate", "run", "run s.yaml", "check s.yaml", "run s.yaml -- make",
        "inspect x nothing", "analyze .", "report .", "compare . ."}) {
    const Finished ran = box_.shell(fmt::format("leakloop {}", arguments));
    EXPECT_EQ(ran.code, 2) << arguments;
    EXPECT_EQ(ran.out, "") << arguments;
  }
  EXPECT_EQ(box_.shell("leakloop run s.yaml --bisect --typo").code, 128);
  for (const char* command :
       {"", "reference", "run", "reload", "repeat", "init", "check", "jvms", "demo", "analyze",
        "inspect", "serve", "trend", "watch", "compare", "report", "restore"}) {
    EXPECT_CONTAINS(box_.shell(fmt::format("leakloop {} --help", command)).out,
                    fmt::format("Example: leakloop {}", command));
  }
}

}  // namespace
}  // namespace leakloop::test
