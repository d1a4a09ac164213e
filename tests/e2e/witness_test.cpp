// The witness on real JVMs: what it sees, and that it does no harm.

#include "harness/witness/witness.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/jvm/hotspot.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/program.h"

namespace leakloop::test {
namespace {

// A library whose source is not there, and whose `put` says nothing of the line to fix.
constexpr const char* kMetrics = R"(package metrics;
public class Registry {
  private static final java.util.Map<Object, Object> meters = new java.util.HashMap<>();
  public static void count(Object tag) { find(tag); }
  private static void find(Object tag) {
    meters.put(tag, new long[8]);
  }
})";

class Witnesses : public testing::Test {
 protected:
  void build_library() const {
    box_.write("gone/Registry.java", kMetrics);
    ASSERT_EQ(box_.shell("javac --release 8 -nowarn -d gone gone/Registry.java && "
                         "jar cf metrics-1.4.jar -C gone metrics && rm -r gone")
                  .code,
              0);
  }

  nlohmann::json first_finding() const {
    return nlohmann::json::parse(box_.read("out/result.json")).at("findings").at(0);
  }

  Ran reload(const Driver& driver, const std::string& settings = "") const {
    return run_scenario(box_, scenario_for(box_, driver),
                        "--set witness=auto --set loop.iterations=8 " + settings);
  }

  Sandbox box_;
};

TEST_F(Witnesses, PutTheUsersLineBeforeTheLibrarys) {
  build_library();
  box_.write("Use.java", R"(public class Use implements Runnable {
  public void run() {
    metrics.Registry.count("shared");
    metrics.Registry.count(new Object());
  }
})");
  const Finished ran = box_.shell(
      "leakloop repeat --driver Use.java metrics-1.4.jar --out out --calls 20 --set "
      "loop.confirm=0");
  ASSERT_EQ(ran.code, 1) << ran.out << ran.err;
  EXPECT_CONTAINS(ran.out,
                  "  Caused at Use.java:4, in run:\n      metrics.Registry.count(new Object());\n"
                  "  Stored at metrics/Registry.java:6, in find.\n");
  EXPECT_CONTAINS(ran.out, "      at metrics.Registry.count (Registry.java:4)\n");
  EXPECT_CONTAINS(ran.out, "That code is in metrics-1.4.jar.");
  const nlohmann::json finding = first_finding();
  EXPECT_EQ(finding.at("sites").at(0).at("seen"), true);
  EXPECT_EQ(finding.at("stack").at(0).at("method"), "java.util.HashMap.newNode");
  EXPECT_CONTAINS(nlohmann::json::parse(box_.read("out/findings.sarif"))["runs"][0]["results"][0]
                      .at("stacks")
                      .dump(),
                  "metrics.Registry.count");
  EXPECT_CONTAINS(box_.read("out/report.html"), "The whole stack that was seen");
  EXPECT_EQ(box_.shell("ls out/dumps out/logs | grep witness").out, "");
}

TEST_F(Witnesses, SeeWhatPinsALoaderAndLeaveTheVerdictAlone) {
  build_library();
  const Driver driver{.call = "metrics.Registry.count(this);", .shared = {"metrics-1.4.jar"}};
  const Ran unseen = reload(driver, "--set witness=never");
  EXPECT_EQ(first_finding().at("sites").at(0).at("seen"), false);
  const Ran seen = reload(driver);
  EXPECT_CONTAINS(seen.out, " at src/Driver.java:6, in call:");
  EXPECT_EQ(first_finding().at("sites").at(0).at("seen"), true) << seen.log();
  EXPECT_EQ(seen.result.iterations, unseen.result.iterations);
  EXPECT_EQ(seen.result.leaks.at(0).pins.at(0).fingerprint,
            unseen.result.leaks.at(0).pins.at(0).fingerprint);
  EXPECT_EQ(seen.result.leaks.at(0).loaders, unseen.result.leaks.at(0).loaders);
}

TEST_F(Witnesses, SeeWhichExecutorIsNeverShutDown) {
  const Ran ran = run_program(box_,
                              {.members = "static volatile byte[] garbage;",
                               .step = "for (int i = 0; i < 999; i++) garbage = new byte[9999];\n"
                                       "Executors.newFixedThreadPool(2).shutdown();\n"
                                       "Executors.newFixedThreadPool(1).submit(() -> {}).get();"},
                              "--set witness=auto --set loop.confirm=0");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(first_finding().at("sites").at(0).at("seen"), true) << ran.log();
  EXPECT_CONTAINS(first_finding().at("sites").at(0).at("text"), "newFixedThreadPool(1)");
}

TEST_F(Witnesses, SeeWhatGoesIntoAListInsideAMap) {
  const Ran ran = run_program(
      box_,
      {.members = "static volatile byte[] garbage;\nstatic class Item {}\n"
                  "static final Map<String, List<Item>> byKind = new HashMap<>();",
       .step = "for (int i = 0; i < 999; i++) garbage = new byte[9999];\n"
               "for (int i = 0; i < 20; i++)\n"
               "byKind.computeIfAbsent(\"a\", kind -> new ArrayList<>()).add(new Item());"},
      "--set witness=auto --set loop.confirm=0");
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(first_finding().at("sites").at(0).at("seen"), true) << ran.log();
  EXPECT_CONTAINS(first_finding().at("sites").at(0).at("text"), "add(new Item())");
}

TEST_F(Witnesses, LeaveTheLineLikelyOnJdk8) {
  REQUIRE_TOOL(!jdk_home(8).empty(), "JDK 8");
  const Ran ran =
      reload({.call = "Runtime.getRuntime().addShutdownHook(new Thread(() -> {}));", .jdk = 8});
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.out, "Likely registered at src/Driver.java:6");
}

TEST_F(Witnesses, EnterAJvmThatRanAlreadyOnlyIfToldTo) {
  const int pid = start_host(box_, {"shutdown-hook"});
  const std::string maps = fmt::format("grep -c witness.so /proc/{}/maps", pid);
  for (const std::string when : {"auto", "always"}) {
    const Ran ran = run_scenario(box_, scenario_for(fmt::format("pid: {}", pid)),
                                 "--set loop.iterations=8 --set witness=" + when);
    EXPECT_EQ(ran.code, 1) << ran.log();
    EXPECT_EQ(box_.shell(maps).out == "0\n", when == "auto");
  }
  EXPECT_EQ(box_.shell(request("/reload")).code, 0);
}

TEST_F(Witnesses, KeepTheVerdictIfTheTargetDiesMeanwhile) {
  const Ran ran = run_program(box_,
                              {.members = "static final List<Object> kept = new ArrayList<>();",
                               .step = R"(kept.add(loadAndClose());
         for (String line : java.nio.file.Files.readAllLines(new File("/proc/self/maps").toPath()))
           if (line.contains("witness.so")) Runtime.getRuntime().halt(1);)"},
                              "--set witness=auto --set loop.iterations=8 --set loop.confirm=0");
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.err, "the lines stay inferred");
  EXPECT_CONTAINS(ran.out, "Likely stored at src/Host.java");
}

// Many threads make the watched class, and threads come and go, all the while.
constexpr const char* kBusyHost = R"(
static class Item {}
static final Queue<Item> kept = new ConcurrentLinkedQueue<>();
static volatile Object sink;
static {
  for (int count = 0; count < 32; count++) {
    Thread thread = new Thread(() -> {
      while (true) {
        for (int i = 0; i < 300; i++) sink = new Object[] {new Item(), new byte[2000]};
        new Thread(() -> sink = new Item()).start();
        java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
      }
    });
    thread.setDaemon(true);
    thread.start();
  }
})";

class WitnessUnderLoad : public testing::TestWithParam<std::pair<int, std::string>> {};

TEST_P(WitnessUnderLoad, SeesTheLineAmongManyThreads) {
  const auto& [jdk, collector] = GetParam();
  REQUIRE_TOOL(!jdk_home(jdk).empty(), "the JDK");
  const Sandbox box;
  const Ran ran =
      run_program(box,
                  {.members = kBusyHost,
                   .step = "for (int i = 0; i < 999; i++) sink = new byte[9999];\n"
                           "for (int i = 0; i < 50; i++) kept.add(new Item());",
                   .flags = fmt::format("-Xmx256m -XX:+Use{}GC", collector),
                   .jdk = jdk},
                  "--set witness=auto --set loop.confirm=0 --set assert.allow_idle=true");
  ASSERT_EQ(ran.code, 1) << ran.log();
  const Site& site = ran.result.leaks.at(0).pins.at(0).sites.at(0);
  EXPECT_TRUE(site.is_seen) << ran.log();
  EXPECT_CONTAINS(site.text.value_or(""), "kept.add(");
}

INSTANTIATE_TEST_SUITE_P(Slow, WitnessUnderLoad,
                         testing::Values(std::pair(11, "G1"), std::pair(11, "Parallel"),
                                         std::pair(17, "Serial"), std::pair(17, "Z"),
                                         std::pair(17, "Shenandoah"), std::pair(21, "G1"),
                                         std::pair(21, "Z"), std::pair(25, "Parallel"),
                                         std::pair(25, "Z"), std::pair(25, "Shenandoah")),
                         [](const auto& each) {
                           return fmt::format("{}OnJdk{}", each.param.second, each.param.first);
                         });

// HotSpot handles SIGSEGV itself, and never frees much of its own memory.
TEST_F(Witnesses, AreCleanUnderAsanAndCanBeUsedAgain) {
  const fs::path checked = binary_dir() / "tests/fixtures/checked_witness.so";
  if (!fs::exists(checked)) GTEST_SKIP() << "Only GCC builds the witness with its sanitizers.";
  scenario_for(box_, Program{.members = kBusyHost});
  box_.start(
      "sleep 999 | ASAN_OPTIONS=handle_segv=0:detect_leaks=0:allocator_may_return_null=1 "
      "LD_PRELOAD=$(g++ -print-file-name=libasan.so) java -Xmx128m -XX:TieredStopAtLevel=1 -cp "
      "host Host",
      "host.log");
  box_.await_text("host.log", "ready");
  HotSpot jvm(require_jvm(box_.jvms().at(0)), 60, {box_ / ".", box_ / "."});
  const Exchange exchange(jvm.attach().process(), box_ / ".", {});
  for (int round = 0; round < 3; ++round) {
    const Witness witness(jvm.attach(), exchange, {"Host$Item", "byte[]", "java.lang.Thread"},
                          read_input(checked, size_t{1} << 26));
    box_.shell("sleep 0.4");
    witness.testify();
    fs::remove(box_ / "heap.hprof");
    jvm.dump(box_ / "heap.hprof");
    EXPECT_EQ(
        box_.shell("grep -q 'lambda.static' heap.hprof && grep -q leakloop-witness heap.hprof")
            .code,
        0);
    witness.testify();
  }
  EXPECT_EQ(box_.read("host.log"), "ready\n");
  EXPECT_TRUE(is_alive(jvm.identity()));
}

}  // namespace
}  // namespace leakloop::test
