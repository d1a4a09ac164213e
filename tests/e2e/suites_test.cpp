// `leakloop test`, on real Maven and real Gradle.

#include <csignal>

#include <fmt/format.h>

#include "tests/support/driver.h"
#include "tests/support/suite.h"

namespace leakloop::test {
namespace {

using Names = std::vector<std::string>;

constexpr const char* kShop = R"(
static final boolean FIXED = System.getenv("FIXED") != null;
static final List<Runnable> listeners = new ArrayList<>();
static final List<byte[]> receipts = new ArrayList<>();
static final List<Object> plugins = new ArrayList<>();
static final Map<Object, byte[]> recent = new LinkedHashMap<Object, byte[]>() {
  protected boolean removeEldestEntry(Map.Entry<Object, byte[]> eldest) { return size() > 32; }
};
static Map<Integer, byte[]> catalog;
static ExecutorService pool;

static void subscribe(Runnable listener) {
  listeners.add(listener);
}
static void print() {
  receipts.add(new byte[400_000]);
}
static void poll() {
  Thread poller = new Thread(() -> { try { Thread.sleep(FIXED ? 1 : 999_999); } catch (Exception e) {} });
  poller.setDaemon(true);
  poller.start();
}
public static class Plugin {}
static void plug() throws Exception {
  URL[] own = {Shop.class.getProtectionDomain().getCodeSource().getLocation()};
  try (URLClassLoader loader = new URLClassLoader(own, null)) {
    plugins.add(loader.loadClass("shop.Shop$Plugin").getConstructor().newInstance());
  }
}
static void browse() throws Exception {
  if (catalog == null) {
    catalog = new HashMap<>();
    for (int id = 0; id < 40; id++) catalog.put(id, new byte[100_000]);
    pool = Executors.newFixedThreadPool(16, work -> { Thread t = new Thread(work, "shared"); t.setDaemon(true); return t; });
  }
  pool.submit(() -> {}).get();
  recent.put(new Object(), new byte[300_000]);
}
)";

// Each kind of leak strikes in classes of its own, and every class uses a fixture and a cache.
Suite every_kind(Framework framework) {
  const std::string listens = "Shop.subscribe(() -> state[0]++);\n";
  const std::string prints = "Shop.print();\n";
  const std::string polls = "Shop.poll();\n";
  const std::string plugs = "Shop.plug();\n";
  Suite suite{.framework = framework,
              .shop = kShop,
              .tests = {"", listens + polls, prints + plugs, polls + prints, listens + plugs,
                        prints + polls + plugs, ""},
              .after =
                  "if (Shop.FIXED) { Shop.listeners.clear(); Shop.receipts.clear(); "
                  "Shop.plugins.clear(); }",
              .members = "byte[] state = new byte[2 << 20];",
              .surefire = "<argLine>-Xmx256m -Down.flag=kept</argLine>",
              .gradle = "jvmArgs = ['-Down.flag=kept']"};
  for (std::string& test : suite.tests)
    test += R"(Shop.browse(); System.getProperty("own.flag").length();)";
  return suite;
}

Suite listening(size_t classes) {
  return {.shop = kShop,
          .tests = Names(classes, "Shop.subscribe(() -> state[0]++);"),
          .after = "if (Shop.FIXED) Shop.listeners.clear();",
          .members = "byte[] state = new byte[2 << 20];"};
}

void expect_finding(const Tested& tested, const std::string& part, const std::string& kind,
                    const Names& tests, const std::string& line) {
  const nlohmann::json finding = tested.finding(part);
  ASSERT_FALSE(finding.is_null()) << part << "\n" << tested.log();
  EXPECT_EQ(finding.at("kind"), kind);
  Names named = finding.at("tests");
  std::ranges::sort(named);
  EXPECT_EQ(named, tests) << part << "\n" << tested.out;
  EXPECT_CONTAINS(finding.at("sites").dump(), line);
}

struct SuiteCase {
  std::string name;
  std::string command;
  Framework framework = Framework::kJunit5;
  int jdk = kUsualJdk;
  int gradle = 8;
};

class EveryKindOfLeak : public testing::TestWithParam<SuiteCase> {};

TEST_P(EveryKindOfLeak, IsTracedToItsTestsAndItsTwinPasses) {
  const auto& [name, command, framework, jdk, gradle] = GetParam();
  REQUIRE_TOOL(has_maven() && !jdk_home(jdk).empty() &&
                   fs::exists(tools_dir() / fmt::format("gradle{}/bin", gradle)),
               "Maven, Gradle and the JDK");
  const Sandbox box;
  write_project(box, every_kind(framework));
  const std::string entering = entering_project(jdk, gradle);
  const Tested leaky = test_suite(box, "-- " + command, "leaky", entering);
  ASSERT_EQ(leaky.code, 1) << leaky.log();
  EXPECT_EQ(leaky.findings.size(), 4U) << leaky.out;
  EXPECT_EQ(leaky.result.test_classes, 7);
  expect_finding(leaky, "Shop.listeners", "objects", {"shop.T2Test", "shop.T5Test"},
                 "listeners.add(");
  expect_finding(leaky, "Shop.receipts", "objects", {"shop.T3Test", "shop.T4Test", "shop.T6Test"},
                 "receipts.add(");
  expect_finding(leaky, "thread", "objects", {"shop.T2Test", "shop.T4Test", "shop.T6Test"},
                 "poller.start(");
  expect_finding(leaky, "Shop.plugins", "loaders", {"shop.T3Test", "shop.T5Test", "shop.T6Test"},
                 "plugins.add(");
  EXPECT_CONTAINS(leaky.out, fmt::format("Shop.listeners keeps {} finished tests, 2.0 MiB each",
                                         framework == Framework::kTestng ? 2 : 4));
  EXPECT_CONTAINS(box.read("leaky/report.html"), "The classes that added most");
  EXPECT_CONTAINS(box.read("leaky/findings.sarif"), "It grew after T2Test and T5Test");
  EXPECT_CONTAINS(box.read("leaky/summary.md"), "It grew after T2Test and T5Test");

  // Gradle would find these tests up to date.
  const Tested fixed = test_suite(box, "--set env.FIXED=1 -- " + command, "fixed", entering);
  EXPECT_EQ(fixed.code, 0) << fixed.log();
  EXPECT_CONTAINS(fixed.result.reason, "7 test classes");
  EXPECT_CONTAINS(box.shell("leakloop compare leaky fixed").out, "FIXED");
}

const auto kNameOfSuiteCase = [](const auto& each) { return each.param.name; };

INSTANTIATE_TEST_SUITE_P(Usual, EveryKindOfLeak,
                         testing::Values(SuiteCase{"Maven", "mvn -B test"},
                                         SuiteCase{"GradleWithJunit4", "gradle test",
                                                   Framework::kJunit4}),
                         kNameOfSuiteCase);

INSTANTIATE_TEST_SUITE_P(
    Slow, EveryKindOfLeak,
    testing::Values(SuiteCase{"MavenJunit4Jdk8", "mvn -B test", Framework::kJunit4, 8},
                    SuiteCase{"MavenTestngJdk11", "mvn -B test", Framework::kTestng, 11},
                    SuiteCase{"MavenJunit6Jdk25", "mvn -B test", Framework::kJunit6, 25},
                    SuiteCase{"MavenInAScript", "sh -c 'mvn -B test'", Framework::kJunit5, 21},
                    SuiteCase{"GradleJunit5Jdk8", "gradle test", Framework::kJunit5, 8},
                    SuiteCase{"GradleTestng", "gradle test", Framework::kTestng},
                    SuiteCase{"Gradle9Junit6Jdk25",
                              "gradle --configuration-cache --build-cache test", Framework::kJunit6,
                              25, 9}),
    kNameOfSuiteCase);

class Suites : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(has_maven() && !jdk_home(kUsualJdk).empty(), "Maven"); }

  Tested maven(const Suite& suite, const std::string& options = "",
               const std::string& out = "out") {
    write_project(box_, suite);
    return test_suite(box_, "-- mvn -B test " + options, out);
  }

  void expect_leak_and_twin(const Suite& suite, const std::string& holder,
                            const std::string& advice) {
    const Tested leaky = maven(suite);
    ASSERT_EQ(leaky.code, 1) << leaky.log();
    EXPECT_EQ(leaky.findings.size(), 1U) << leaky.out;
    EXPECT_CONTAINS(leaky.findings.at(0).at("suspect"), holder);
    EXPECT_CONTAINS(leaky.findings.at(0).at("advice"), advice);
    EXPECT_CONTAINS(leaky.findings.at(0).at("sites").at(0).at("file"), "shop/");
    const Tested fixed = test_suite(box_, "--set env.FIXED=1 -- mvn -B test", "fixed");
    EXPECT_EQ(fixed.code, 0) << fixed.log();
  }

  Sandbox box_;
};

using SlowSuites = Suites;

TEST_F(Suites, ThatFailStillShowTheirFindings) {
  Suite suite = listening(3);
  suite.tests.emplace_back("throw new IllegalStateException();");
  const Tested tested = maven(suite);
  EXPECT_EQ(tested.code, 4) << tested.log();
  EXPECT_CONTAINS(tested.result.reason, "Shop.listeners keeps 6 finished tests");
  EXPECT_CONTAINS(box_.read("out/findings.sarif"), "Shop.listeners");
}

TEST_F(Suites, AreSuggestedByRun) {
  const Finished refused = box_.shell("leakloop run -- ./mvnw test");
  EXPECT_EQ(refused.code, 2);
  EXPECT_CONTAINS(refused.err, "leakloop test -- ./mvnw test");
  EXPECT_CONTAINS(box_.shell("leakloop test").err, "leakloop test -- mvn test");
  EXPECT_CONTAINS(box_.shell("leakloop test --set loop.iterations=3 -- true").err, "runs once");
}

TEST_F(Suites, WithoutATestNeverPass) {
  box_.write("project/nothing", "");
  const Tested tested = test_suite(box_, "-- true");
  EXPECT_EQ(tested.code, 3);
  EXPECT_CONTAINS(tested.result.reason, "No test class was seen");
}

TEST_F(SlowSuites, AcceptKnownLeaks) {
  ASSERT_EQ(maven(listening(3)).code, 1);
  EXPECT_CONTAINS(box_.shell("leakloop report out --accept").out, "added 1 fingerprint");
  const Tested accepted =
      test_suite(box_, "--set assert.known=known-leaks.yaml -- mvn -B test", "again");
  EXPECT_EQ(accepted.code, 0) << accepted.log();
  EXPECT_CONTAINS(accepted.note("known-leak"), "6 finished tests");
}

TEST_F(SlowSuites, ThatShowTooLittleNameTheFlagThatWouldChangeThat) {
  Suite healthy{.tests = Names(5, "Thread.sleep(200);")};
  int number = 0;
  for (const auto& [options, flag] :
       {std::pair("-DskipTests", "-DskipTests"), std::pair("-DforkCount=0", "-DforkCount=1"),
        std::pair("-Dtest=T1Test", "drop -Dtest"),
        std::pair("-DreuseForks=false", "-DreuseForks=true"),
        std::pair("-Djunit.jupiter.execution.parallel.enabled=true "
                  "-Djunit.jupiter.execution.parallel.mode.default=concurrent",
                  "parallel.enabled to false")}) {
    const Tested tested = maven(healthy, options, fmt::format("out{}", ++number));
    EXPECT_EQ(tested.code, 3) << options << tested.log();
    EXPECT_CONTAINS(tested.result.reason, flag);
  }
}

TEST_F(SlowSuites, HaveOneFindingOverModulesAndForks) {
  write_project(box_, listening(8), "project/leaky");
  write_project(box_, {.tests = Names(6, "")}, "project/healthy");
  box_.write("project/pom.xml",
             "<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId>"
             "<artifactId>all</artifactId><version>1</version><packaging>pom</packaging>"
             "<modules><module>leaky</module><module>healthy</module></modules></project>");
  const Tested tested = test_suite(box_, "-- mvn -B test -DforkCount=2");
  ASSERT_EQ(tested.findings.size(), 1U) << tested.log();
  EXPECT_EQ(tested.result.test_classes, 14);
  EXPECT_EQ(tested.findings.at(0).at("tests").size(), 8U);
  EXPECT_EQ(tested.findings.at(0).at("finished_tests"), 16);
}

TEST_F(SlowSuites, ThatDieOfTheirLeakNameIt) {
  Suite suite = listening(9);
  suite.members = "byte[] state = new byte[6 << 20];";
  suite.surefire = "<argLine>-Xmx64m -XX:+ExitOnOutOfMemoryError</argLine>";
  const Tested tested = maven(suite);
  EXPECT_EQ(tested.code, 4) << tested.log();
  EXPECT_FALSE(tested.finding("Shop.listeners").is_null()) << tested.log();
}

TEST_F(SlowSuites, GoOnIfLeakloopIsKilled) {
  write_project(box_, {.tests = Names(4, "Thread.sleep(500);")});
  Child leakloop =
      box_.start(entering_project() + "exec leakloop test --out ../out -- mvn -B test", "log");
  box_.await_text("log", "after shop.T1Test");
  kill(leakloop.pid(), SIGKILL);
  box_.await_text("out/logs/test.log", "BUILD SUCCESS");
  EXPECT_CONTAINS(box_.read("out/logs/test.log"), "Tests run: 8, Failures: 0, Errors: 0");
}

TEST_F(SlowSuites, BlameAShutdownHookAndNotWhatItCaptured) {
  expect_leak_and_twin(
      {.tests = Names(3, "Runtime.getRuntime().addShutdownHook(hook);"),
       .after =
           R"(if (System.getenv("FIXED") != null) Runtime.getRuntime().removeShutdownHook(hook);)",
       .members = "Thread hook = new Thread(() -> toString());"},
      "ApplicationShutdownHooks.hooks", "removeShutdownHook");
}

// Any thread leads to all groups, so a field that keeps one has no part in this.
TEST_F(SlowSuites, BlameAThreadGroupAndNotAFieldThatLeadsToIt) {
  expect_leak_and_twin(
      {.shop = "static final Thread unused = new Thread();",
       .tests = Names(3, R"(Shop.unused.getName(); group = new ThreadGroup("work") {};)"),
       .after = R"(if (System.getenv("FIXED") != null) group.destroy();)",
       .members = "ThreadGroup group;"},
      "ThreadGroup.groups", "destroy()");
}

TEST_F(SlowSuites, FindMockitosInlineMocks) {
  expect_leak_and_twin(
      {.shop = "public void meet(Object other, byte[] gift) {}",
       .tests = Names(5,
                      "Shop one = org.mockito.Mockito.mock(Shop.class);\n"
                      "Shop other = org.mockito.Mockito.mock(Shop.class);\n"
                      "one.meet(other, new byte[50_000]); other.meet(one, null);"),
       .after =
           R"(if (System.getenv("FIXED") != null) org.mockito.Mockito.framework().clearInlineMocks();)",
       .dependencies = {"org.mockito:mockito-core:5.20.0"}},
      "ByteBuddyMockMaker.mocks", "clearInlineMocks");
}

TEST_F(SlowSuites, PassMocksThatOnlyWaitToBeDropped) {
  const Tested tested =
      maven({.shop = "public int price() { return 0; }",
             .tests = Names(5,
                            "Shop shop = org.mockito.Mockito.mock(Shop.class);\n"
                            "org.mockito.Mockito.when(shop.price()).then(call -> state.length);"),
             .members = "byte[] state = new byte[2 << 20];",
             .dependencies = {"org.mockito:mockito-core:5.20.0"}});
  EXPECT_EQ(tested.code, 0) << tested.log();
}

// Derby compiles each statement to a class with a loader of its own, and caches a hundred.
TEST_F(SlowSuites, PassTheStatementsThatDerbyCaches) {
  const Tested tested = maven({.shop = R"(static int price;
                  static void ask() throws Exception {
                    try (java.sql.Connection shop = java.sql.DriverManager.getConnection(
                             "jdbc:derby:memory:shop;create=true")) {
                      for (int i = 0; i < 4; i++)
                        shop.createStatement().executeQuery("values " + price++).close();
                    }
                  })",
                               .tests = Names(8, "Shop.ask(); Thread.sleep(500);"),
                               .dependencies = {"org.apache.derby:derby:10.16.1.1"}});
  EXPECT_EQ(tested.code, 0) << tested.log();
  EXPECT_CONTAINS(tested.out, "class loaders behind");
}

constexpr const char* kSpringShop = R"(
@org.springframework.context.annotation.Configuration public static class Beans {
  @org.springframework.context.annotation.Bean byte[] stock() { return new byte[1 << 20]; }
  @org.springframework.context.annotation.Bean ExecutorService clerks() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(1);
    pool.submit(() -> {}).get();
    return pool;
  }
  @org.springframework.context.annotation.Bean Doorman doorman() {
    Doorman doorman = new Doorman();
    Thread thread = new Thread(doorman::waitForGuests);
    thread.setDaemon(true);
    thread.start();
    return doorman;
  }
}
public static class Doorman implements AutoCloseable {
  final CountDownLatch closed = new CountDownLatch(1);
  void waitForGuests() { try { closed.await(); } catch (InterruptedException e) {} }
  public void close() { closed.countDown(); }
})";

TEST_F(SlowSuites, FindSpringContextsThatAreNeverClosed) {
  expect_leak_and_twin(
      {.shop = kSpringShop,
       .tests =
           Names(5, "context = org.springframework.boot.SpringApplication.run(Shop.Beans.class);"),
       .after = R"(if (System.getenv("FIXED") != null) context.close();)",
       .members = "org.springframework.context.ConfigurableApplicationContext context;",
       .dependencies = {"org.springframework.boot:spring-boot:3.5.7"}},
      "SpringApplicationShutdownHook.contexts", "close()");
}

TEST_F(SlowSuites, PassTheContextsThatSpringCaches) {
  write_project(box_, {.shop = kSpringShop,
                       .dependencies = {"org.springframework.boot:spring-boot-test:3.5.7"}});
  for (int number = 1; number <= 6; ++number) {
    box_.write(fmt::format("project/src/test/java/shop/T{}Test.java", number),
               fmt::format(R"(package shop;
@org.springframework.boot.test.context.SpringBootTest(classes = Shop.Beans.class, properties = "n={0}")
public class T{0}Test {{ @org.junit.jupiter.api.Test void starts() {{}} }})",
                           number));
  }
  const Tested tested = test_suite(box_, "-- mvn -B test");
  EXPECT_EQ(tested.code, 0) << tested.log();
  EXPECT_GE(tested.result.targets.at(0).test_samples.back().heap_bytes, 6 << 20);
}

}  // namespace
}  // namespace leakloop::test
