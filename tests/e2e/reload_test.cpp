// `leakloop reload`, on small libraries that need no download.

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

constexpr const char* kHook = "Runtime.getRuntime().addShutdownHook(HOOK);";

class Reload : public testing::Test {
 protected:
  // Makes NAME.jar, whose class lib.Shop has these members.
  void make_library(const std::string& name, const std::string& members) const {
    box_.write(
        name + "/lib/Shop.java",
        fmt::format("package lib;\npublic class Shop {{\n"
                    "public static final Thread HOOK = new Thread(new Shop()::toString);\n{}\n}}\n",
                    members));
    const Finished made = box_.shell(fmt::format(
        "javac -J-XX:TieredStopAtLevel=1 --release 8 {0}/lib/*.java && jar cf {0}.jar -C {0} .",
        name));
    ASSERT_EQ(made.code, 0) << made.err;
  }

  void write_driver(const std::string& statements) const {
    box_.write(
        "Use.java",
        fmt::format(
            "class Use {{\npublic static void main(String[] a) throws Exception {{\n{}\n}}\n}}\n",
            statements));
  }

  Ran reload(const std::string& arguments, const std::string& prefix = "") const {
    fs::remove_all(box_ / "out");
    const Finished finished =
        box_.shell(fmt::format("{} leakloop reload --out out --set loop.iterations=12 --set "
                               "loop.confirm=0 --set loop.settle=100ms {}",
                               prefix, arguments));
    return {finished, read_run(box_ / "out")};
  }

  Sandbox box_;
};

TEST_F(Reload, TracesALeakToItsLineAndPassesADriverThatShutsDown) {
  make_library("shop", fmt::format("public static void open() {{\n{}\n}}", kHook));
  write_driver("lib.Shop.open();");
  const Ran leaking = reload("--driver Use.java shop.jar");
  EXPECT_EQ(leaking.code, 1) << leaking.log();
  EXPECT_CONTAINS(leaking.out, fmt::format("shop/lib/Shop.java:5, in open:\n      {}", kHook));
  EXPECT_CONTAINS(leaking.result.command, "leakloop reload --driver Use.java shop.jar --set");

  // As a Windows editor saves it, in a package, and in a folder with an awkward name.
  box_.write("a $b/Tidy.java",
             "\xEF\xBB\xBFpackage my.drivers;\r\npublic class Tidy implements Runnable, "
             "AutoCloseable {\r\n"
             "public void run() { lib.Shop.open(); }\r\n"
             "public void close() { Runtime.getRuntime().removeShutdownHook(lib.Shop.HOOK); } }");
  const Ran tidy = reload("--driver 'a $b/Tidy.java' shop.jar");
  EXPECT_EQ(tidy.code, 0) << tidy.log();
  EXPECT_TRUE(tidy.result.notes.empty()) << tidy.out;
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Reload, RunsTheCodeAsAServerWouldAndLeaksNothingItselfOnAnyJdk) {
  write_driver(
      "Thread thread = Thread.currentThread();\n"
      "if (thread.getContextClassLoader() != Use.class.getClassLoader()) throw new Error();\n"
      "if (System.in.read() != -1) throw new Error();\n"
      "System.out.print(\"on thread \" + System.identityHashCode(thread));\n"
      "System.out.close();");
  for (const int jdk : {8, 25}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const Ran ran = reload("--driver Use.java --set assert.loaders.mode=strict --set loop.warmup=0",
                           "JAVA_HOME=" + jdk_home(jdk).string());
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_EQ(
        box_.shell("grep 'on thread' out/logs/host-launch.log | uniq -c | awk '{print $1}'").out,
        "12\n");
  }
}

TEST_F(Reload, WithoutADriverInitializesClassesAndProvidersAndNeedsNoCompiler) {
  box_.write("shop/META-INF/services/java.lang.Object", "# The only one.\r\nlib.Shop$Provider\r\n");
  const std::string broken =
      "static class Broken { static { if (true) throw new Error(\"no licence\"); } }\n";
  make_library(
      "shop",
      broken + fmt::format("public static class Provider {{ public Provider() {{ {} }} }}", kHook));
  box_.shell("mkdir -p runtime/bin && ln -s /usr/bin/java runtime/bin");
  const Ran leaking = reload("shop.jar", "JAVA_HOME=runtime");
  EXPECT_EQ(leaking.code, 1) << leaking.log();
  EXPECT_CONTAINS(leaking.note("initialization-only"), "of 3 classes and 1 service provider.");
  EXPECT_CONTAINS(leaking.out, "1 failed: lib.Shop$Broken (java.lang.Error: no licence).");

  fs::remove_all(box_ / "shop/META-INF");
  const Ran folder = reload("shop");
  EXPECT_EQ(folder.code, 0) << folder.log();
  EXPECT_CONTAINS(folder.out, "only initialization was tried");
}

TEST_F(Reload, ASharedJarOutlivesTheGenerations) {
  make_library("shop",
               "public static final java.util.List<Object> SEEN = new java.util.ArrayList<>();");
  write_driver("lib.Shop.SEEN.add(new Use());");
  EXPECT_EQ(reload("--driver Use.java shop.jar").code, 0);
  const Ran shared = reload("--driver Use.java --shared shop.jar");
  EXPECT_EQ(shared.code, 1) << shared.log();
  EXPECT_CONTAINS(shared.out, "lib.Shop.SEEN keeps Use");
}

TEST_F(Reload, AScenarioSetsTwoReleasesSideBySide) {
  make_library("shop-1", fmt::format("static {{ {} }}", kHook));
  make_library("shop-2", "");
  const Ran ran =
      run_scenario(box_,
                   "matrix: {V: [1, 2]}\nsetup: mkdir -p built && cp shop-$V.jar built\n"
                   "target: {reload: 'built/*-${V}.jar'}\nloop: {confirm: 0}");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(box_.shell("leakloop compare out/1 out/2").out, "FIXED");
}

TEST_F(Reload, ADriverThatThrowsHangsOrExitsFailsWithItsStack) {
  for (const auto& [statement, cause] : std::vector<std::pair<std::string, std::string>>{
           {"throw new IllegalStateException(\"no database\");",
            "threw java.lang.IllegalStateException: no database"},
           {"Thread.sleep(1000000);", "the code hangs"},
           {"System.exit(0);", "the code called System.exit"}}) {
    write_driver(statement);
    const Ran ran = reload("--driver Use.java --set loop.timeout=3s");
    EXPECT_EQ(ran.code, 4) << ran.log();
    EXPECT_CONTAINS(ran.result.reason, cause);
    EXPECT_CONTAINS(ran.out, "at Use.main(Use.java:3)");
    EXPECT_TRUE(box_.jvms().empty());
  }
  EXPECT_EQ(reload("--driver Use.java --bisect").code, 125);
}

TEST_F(Reload, BadInputNamesItsCause) {
  make_library("shop", "");
  write_driver("lib.Shop.missing();");
  box_.write("Idle.java", "class Idle {}");
  box_.write("notes.jar", "text");
  box_.shell("mkdir empty bin && ln -s /usr/bin/java $(command -v leakloop) bin");
  for (const auto& [prefix, arguments, cause] : std::vector<std::array<std::string, 3>>{
           {"", "", "give a jar"},
           {"", "shpo.jar", "shpo.jar: there is no such jar or folder"},
           {"", "notes.jar", "notes.jar: is no jar"},
           {"", "Use.java", "give a source file with --driver"},
           {"", "empty", "they hold no class"},
           {"", "shop.jar --shared shop.jar", "lib.Shop is on the host's side too"},
           {"", "'shop-$RELEASE.jar'", "the variable RELEASE is not set"},
           {"", "com.acme:shop", "GROUP:ARTIFACT:VERSION"},
           {"", "--driver Gone.java shop.jar", "Gone.java: No such file"},
           {"", "--driver Use.java shop.jar",
            "Use.java:3: error: cannot find symbol (symbol: method missing()"},
           {"", "--driver Idle.java", "needs a main method"},
           {"PATH=$PWD/bin JAVA_HOME=", "com.acme:shop:1", "there is no mvn on the PATH"},
           {"PATH=$PWD/bin JAVA_HOME=", "--driver Idle.java", "there is no javac on the PATH"},
           {"JAVA_HOME=/nowhere", "shop.jar", "JAVA_HOME is /nowhere, which has no bin/java"}}) {
    const Ran ran = reload(arguments, prefix);
    EXPECT_EQ(ran.code, 2) << arguments;
    EXPECT_CONTAINS(ran.err, cause);
  }
  EXPECT_EQ(reload("shpo.jar --bisect").code, 128);
  EXPECT_CONTAINS(box_.shell("leakloop analyze shop.jar").err, "`leakloop reload`");
}

using SlowReload = Reload;

TEST_F(SlowReload, MavenBringsDependenciesButOnlyTheNamedJarIsInitialized) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const Ran ran = reload("org.slf4j:jul-to-slf4j:1.7.36");
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(ran.note("initialization-only"), "of 1 class and");
  EXPECT_CONTAINS(box_.read("out/leakloop-host/others.txt"), "slf4j-api-1.7.36.jar");

  const Ran missing = reload("org.slf4j:jul-to-slf4j:0.0.1");
  EXPECT_EQ(missing.code, 2);
  EXPECT_CONTAINS(missing.err, "Maven could not fetch org.slf4j:jul-to-slf4j:0.0.1: Failed to");
  EXPECT_CONTAINS(missing.err, "jul-to-slf4j:jar:0.0.1");
}

TEST_F(SlowReload, CoordinatesStandForTheJarsThatHoldTheirCode) {
  REQUIRE_TOOL(has_maven(), "Maven");
  make_library("shop", "");  // With it, a run could pass though the artifact were missing.
  for (const auto& [coordinates, jars] : std::vector<std::pair<std::string, std::string>>{
           {"mysql:mysql-connector-java:8.0.33", "mysql-connector-j-8.0.33.jar"},
           {"com.squareup.okio:okio:3.9.0", "okio-jvm-3.9.0.jar"},
           {"com.squareup.okhttp3:okhttp:5.1.0", "okhttp-jvm-5.1.0.jar"},
           {"org.jetbrains.kotlinx:kotlinx-coroutines-core:1.8.1",
            "kotlinx-coroutines-core-jvm-1.8.1.jar"},
           {"org.apache.jena:apache-jena-libs:3.17.0",
            "jena-shacl-3.17.0.jar jena-tdb-3.17.0.jar jena-tdb2-3.17.0.jar "
            "jena-rdfconnection-3.17.0.jar"},
           {"org.junit.jupiter:junit-jupiter:5.9.2",
            "junit-jupiter-5.9.2.jar junit-jupiter-api-5.9.2.jar junit-jupiter-params-5.9.2.jar "
            "junit-jupiter-engine-5.9.2.jar"}}) {
    const Ran ran = reload("shop.jar --set loop.iterations=1 " + coordinates);
    EXPECT_NE(ran.code, 2) << ran.log();
    EXPECT_EQ(box_.shell("tr : '\\n' <out/leakloop-host/jars.txt | sed 's,.*/,,' | xargs").out,
              "shop.jar " + jars + "\n");
  }
}

TEST_F(SlowReload, AnArtifactThatWouldBeMissingIsRefused) {
  REQUIRE_TOOL(has_maven(), "Maven");
  for (const auto& [other, cause] : std::vector<std::pair<std::string, std::string>>{
           {"org.junit:junit-bom:5.9.2", "org.junit:junit-bom:5.9.2: has no jar"},
           {"org.slf4j:slf4j-api:1.7.32", "another release of the same artifact"}}) {
    const Ran ran = reload("org.slf4j:slf4j-api:1.7.36 " + other);
    EXPECT_EQ(ran.code, 2) << ran.log();
    EXPECT_CONTAINS(ran.err, cause);
  }
}

}  // namespace
}  // namespace leakloop::test
