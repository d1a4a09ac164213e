// `leakloop repeat`, on drivers that say what the host does with them.

#include <map>
#include <utility>

#include <fmt/format.h>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

class Repeat : public testing::Test {
 protected:
  // The statements are on line 5 of Use.java.
  void write_driver(const std::string& statements, const std::string& members = "") const {
    box_.write("Use.java",
               fmt::format("import java.util.*;\n"
                           "public class Use implements java.util.concurrent.Callable<Object> {{\n"
                           "final List<Object> kept = new ArrayList<>(); {}\n"
                           "public Object call() throws Exception {{\n"
                           "{}\nreturn null;\n}}\n}}\n",
                           members, statements));
  }

  Ran repeat(const std::string& arguments, const std::string& prefix = "") const {
    fs::remove_all(box_ / "out");
    return repeat_in_same_folder(arguments, prefix);
  }

  Ran repeat_in_same_folder(const std::string& arguments, const std::string& prefix = "") const {
    const Finished finished = box_.shell(
        fmt::format("{} leakloop repeat --out out --set loop.iterations=12 --set loop.confirm=0 "
                    "--set loop.settle=100ms {}",
                    prefix, arguments));
    return {finished, read_run(box_ / "out")};
  }

  // How often the driver printed "called" in each iteration.
  std::vector<int> calls_by_iteration() const {
    const std::string log = box_.read("out/logs/host-launch.log");
    std::vector<int> counts;
    int calls = 0;
    for (const std::string_view line : lines_of(log)) {
      if (line == "called") ++calls;
      if (contains(line, "finished iteration")) counts.push_back(std::exchange(calls, 0));
    }
    return counts;
  }

  // Zero if no note gives it.
  static int picked_calls(const Ran& ran) {
    int calls = 0;
    return partial_match(ran.out, R"(leakloop picked (\d+) call)", &calls) ? calls : 0;
  }

  Sandbox box_;
};

TEST_F(Repeat, MakesTheDriverOnceAndCallsItOnOneThreadOnAnyJdk) {
  write_driver(
      "if (Thread.currentThread() != maker) throw new Error(); System.out.println(\"called\");",
      "final Thread maker = Thread.currentThread(); static int made; "
      "Use() { if (++made > 1 || !maker.getName().equals(\"leakloop-worker\")) throw new Error(); "
      "}");
  for (const int jdk : {8, 25}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const Ran ran = repeat("--driver Use.java --calls 7", "JAVA_HOME=" + jdk_home(jdk).string());
    EXPECT_EQ(ran.code, 0) << ran.log();
    EXPECT_EQ(calls_by_iteration(), std::vector(12, 7));
    EXPECT_CONTAINS(ran.result.command, "leakloop repeat --driver Use.java --calls 7 --set");
    EXPECT_TRUE(ran.result.notes.empty()) << ran.out;
    EXPECT_TRUE(box_.jvms().empty());
  }
}

TEST_F(Repeat, PicksTheCallsInTheFirstIterationAndKeepsToThem) {
  write_driver("Thread.sleep(2); System.out.println(\"called\");");
  const Ran slow = repeat("--driver Use.java");
  EXPECT_EQ(slow.code, 0) << slow.log();
  EXPECT_GE(picked_calls(slow), 2);
  EXPECT_LE(picked_calls(slow), 20);
  const std::vector<int> calls = calls_by_iteration();
  ASSERT_EQ(calls.size(), 12U);
  EXPECT_EQ(std::vector(calls.begin() + 1, calls.end()), std::vector(11, picked_calls(slow)));

  write_driver("");
  EXPECT_EQ(picked_calls(repeat("--driver Use.java")), 1000);
}

TEST_F(Repeat, PicksFewCallsForADriverThatLeaksMuch) {
  for (const auto& [statements, most] :
       std::map<std::string, int>{{"kept.add(new byte[1 << 20]);", 1},
                                  {"kept.add(java.nio.ByteBuffer.allocateDirect(1 << 20));", 1},
                                  {"kept.add(new Timer());", 2},
                                  {"kept.add(new java.io.FileInputStream(\"Use.java\"));", 5}}) {
    write_driver(statements);
    const Ran ran = repeat("--driver Use.java --set loop.iterations=2");
    EXPECT_GE(picked_calls(ran), 1) << ran.log();
    EXPECT_LE(picked_calls(ran), most) << statements;
  }
}

TEST_F(Repeat, HoldsTheDriverInAConstant) {
  write_driver("");
  const Ran ran = repeat("--driver Use.java --set dump.when=always");
  ASSERT_EQ(ran.code, 0) << ran.log();
  EXPECT_CONTAINS(
      box_.shell(fmt::format("leakloop inspect {} paths Use", last_dump(box_, ran).string())).out,
      "Repeater$Holder.DRIVER");
}

TEST_F(Repeat, PutsAnyNumberOfJarsOnTheJvmsOwnClassPath) {
  box_.write("shop/lib/Shop.java", "package lib; public class Shop {}");
  box_.write("shop/META-INF/services/java.lang.Object", "lib.Shop\n");
  // Together, the names of these jars are longer than a command may be.
  const Finished made = box_.shell(
      "javac --release 8 shop/lib/Shop.java && jar cf shop.jar -C shop . && mkdir 'a \"%+b' && "
      "cd a*b && for n in $(seq 700); do ln ../shop.jar $(printf %0200d $n).jar; done");
  ASSERT_EQ(made.code, 0) << made.err;
  box_.write("Use.java",
             "class Use { public static void main(String[] a) {\n"
             "ClassLoader own = ClassLoader.getSystemClassLoader();\n"
             "if (Use.class.getClassLoader() != own || lib.Shop.class.getClassLoader() != own) "
             "throw new Error();\n"
             "lib.Shop.class.cast(java.util.ServiceLoader.load(Object.class).iterator().next());\n"
             "System.out.println(\"called\"); } }");
  for (const auto& [jdk, jars] : std::vector<std::pair<int, std::string>>{
           {kSystemJdk, "shop.jar"}, {8, "a*b"}, {25, "a*b"}}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const Ran ran = repeat("--driver Use.java --calls 2 --set loop.iterations=2 " + jars,
                           "JAVA_HOME=" + jdk_home(jdk).string());
    EXPECT_EQ(calls_by_iteration(), std::vector(2, 2)) << ran.log();
  }
}

TEST_F(Repeat, ResumesWithTheSettingsOfTheRun) {
  write_driver("System.out.println(\"called\");");
  box_.write("stop.sh", "[ $LEAKLOOP_ITERATION != 2 ] || { : >stop.sh; kill $PPID; sleep 60; }");
  const Ran stopped =
      repeat("--driver Use.java --set target.repeat.calls=3 --set 'loop.after=. ./stop.sh'");
  ASSERT_EQ(stopped.code, 130) << stopped.log();
  const Ran resumed = repeat_in_same_folder("--driver Use.java --resume");
  EXPECT_EQ(resumed.code, 0) << resumed.log();
  const std::vector<int> calls = calls_by_iteration();
  ASSERT_FALSE(calls.empty());
  EXPECT_EQ(calls, std::vector(calls.size(), 3));
  EXPECT_TRUE(resumed.has_note("new-series")) << resumed.out;
}

TEST_F(Repeat, ADriverThatThrowsHangsOrExitsFailsWithItsStack) {
  for (const auto& [statement, cause] : std::map<std::string, std::string>{
           {"if (++calls == 5) throw new Error(\"no database\");", "Error: no database"},
           {"Thread.sleep(1000000);", "the code hangs"},
           {"System.exit(0);", "the code called System.exit"}}) {
    write_driver(statement, "int calls;");
    const Ran ran = repeat("--driver Use.java --set loop.timeout=3s");
    EXPECT_EQ(ran.code, 4) << ran.log();
    EXPECT_CONTAINS(ran.result.reason, cause);
    EXPECT_CONTAINS(ran.out, "Use.call(Use.java:5)");
    EXPECT_TRUE(box_.jvms().empty());
  }
  write_driver("", "Use() { throw new IllegalStateException(\"no licence\"); }");
  const Ran unmade = repeat("--driver Use.java --bisect");
  EXPECT_EQ(unmade.code, 125);
  EXPECT_CONTAINS(unmade.result.reason, "threw java.lang.IllegalStateException: no licence");
}

TEST_F(Repeat, BadInputNamesItsCause) {
  write_driver("missing();");
  box_.write("Idle.java", "class Idle {}");
  for (const auto& [arguments, cause] : std::map<std::string, std::string>{
           {"shop.jar", "--driver is required"},
           {"--driver ''", "give a driver"},
           {"--driver Use.java --calls 0", "--calls"},
           {"--driver Use.java --calls many", "--calls"},
           {"--driver Use.java shpo.jar", "shpo.jar: there is no such jar or folder"},
           {"--driver Use.java", "Use.java:5: error: cannot find symbol"},
           {"--driver Idle.java", "needs a main method"},
           {"--driver lib.Gone", "neither a .java file nor a class of the jars"}}) {
    const Ran ran = repeat(arguments);
    EXPECT_EQ(ran.code, 2) << arguments;
    EXPECT_CONTAINS(ran.err, cause);
  }
  EXPECT_EQ(repeat("--bisect").code, 128);
}

TEST_F(Repeat, RunsFromItsStarter) {
  box_.write("shop/lib/Shop.java", "package lib; public class Shop {}");
  write_driver("new lib.Shop(); System.out.println(\"called\");");
  const Finished written = box_.shell(
      "javac shop/lib/Shop.java && jar cf shop.jar -C shop . && leakloop init --host repeat");
  ASSERT_EQ(written.code, 0) << written.err;
  const Ran ran = run(box_, "leakloop.yaml --set target.repeat.calls=4");
  EXPECT_EQ(ran.code, 0) << ran.log();
  // The run goes past its plan if the JVM's compilers still take memory.
  EXPECT_GE(ran.result.iterations, 30);
  EXPECT_EQ(calls_by_iteration(), std::vector(static_cast<size_t>(ran.result.iterations), 4));
}

using SlowRepeat = Repeat;

TEST_F(SlowRepeat, MockitoMocksAFinalClass) {
  REQUIRE_TOOL(has_maven(), "Maven");
  write_driver(
      "if (org.mockito.Mockito.mock(Party.class).size() == 0) System.out.println(\"called\");",
      "static final class Party { int size() { return 1; } }");
  const Ran ran =
      repeat("--driver Use.java --calls 3 --set loop.iterations=2 org.mockito:mockito-core:5.14.2");
  EXPECT_EQ(calls_by_iteration(), std::vector(2, 3)) << ran.log();
}

}  // namespace
}  // namespace leakloop::test
