// A real leak and its fixed twin for every cause, with the JVM as the oracle.

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "analyzers/pins/mechanisms.h"
#include "reports/wording.h"
#include "support/text.h"
#include "tests/support/cases.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

struct Case {
  std::string name;
  int jdk = kSystemJdk;
};

std::vector<Case> on(const std::vector<std::string>& names, std::initializer_list<int> jdks) {
  std::vector<Case> cases;
  for (const int jdk : jdks) {
    for (const std::string& name : names) {
      if (exists_on(name, jdk)) cases.push_back({name, jdk});
    }
  }
  return cases;
}

std::string name_of_case(const testing::TestParamInfo<Case>& info) {
  return fmt::format("{}_jdk{}", identifier(info.param.name), info.param.jdk);
}

// A part of the statement that makes each leak. The others have no such line in the plugin, or
// none that the class files tie to the leak.
const std::map<std::string, std::string> kTrueLines{
    {"static-field", "listeners.add(this)"},
    {"thread-local", "CONTEXT.set(this)"},
    {"running-thread", "thread.start()"},
    {"context-class-loader", "setContextClassLoader(getClass()"},

    {"shutdown-hook", "addShutdownHook"},
    {"mbean", "server.registerMBean"},
    {"jmx-listener", "addNotificationListener"},
    {"jdbc-driver", "DriverManager.registerDriver"},
    {"security-provider", "addProvider"},
    {"timer-task", "timer.schedule(task"},
    {"scheduled-task", "scheduler.schedule(new Release()"},
    {"rmi-export", ".exportObject"},
    {"jvm-default", "getProperties().put"},
    {"logging-handler", "addHandler"},
    {"logging-level", "new OwnLevel()"},
    {"bean-introspector", "getBeanInfo(Described"},
    {"class-value", "INFO.get("},
    {"imageio-registry", "registerServiceProvider(transcoder)"},
    {"exception-backtrace", "failures.add"},
    {"weak-map-value", "weakMap.put"},
    {"thread-group", "new ThreadGroup("},
    {"child-loader", "children.add"},
    {"predecessor-chain", "this.previous = previous"}};

// The plugin has all the leaks in a few classes, so that a line of another leak may look likelier.
const std::set<std::string> kAmongTheFirstThree{"jvm-default"};

void expect_the_true_line(const std::string& name, const Pin& pin) {
  if (!kTrueLines.contains(name)) return;
  const auto site = std::ranges::find_if(pin.sites, [&](const Site& each) {
    return contains(each.text.value_or(""), kTrueLines.at(name));
  });
  ASSERT_NE(site, pin.sites.end());
  EXPECT_LT(site - pin.sites.begin(), kAmongTheFirstThree.contains(name) ? 3 : 1)
      << pin.sites.front().text.value_or("");
}

class StrongCause : public testing::TestWithParam<Case> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam().jdk).empty(), fmt::format("JDK {}", GetParam().jdk));
    REQUIRE_TOOL(
        GetParam().name != "library-cache" || fs::exists("/usr/share/java/jackson-databind.jar"),
        "Jackson");
  }

  // AWT pins only its first user, which is no trend.
  static std::string settings(int iterations) {
    if (GetParam().name != "awt-app-context")
      return fmt::format("--set loop.iterations={}", iterations);
    return "--set assert.loaders.mode=strict --set loop.warmup=0 "
           "--set loop.iterations=5";
  }

  Sandbox box_;
};

TEST_P(StrongCause, LeaksThroughTheFieldThatFreesTheLoaders) {
  const int pid = start_host(box_, {GetParam().name, GetParam().jdk});
  const std::string sources =
      fmt::format("sources: ['{}']", (source_dir() / "tests/fixtures").string());
  const Ran ran =
      run_scenario(box_, scenario_for(fmt::format("pid: {}", pid)) + sources, settings(6));
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.leaks.size(), 1U) << ran.out;
  const Leak& leak = ran.result.leaks.front();
  EXPECT_EQ(leak.family, "fixture.PluginLoader (plugin.jar)");
  ASSERT_EQ(leak.pins.size(), 1U) << ran.out;
  const Pin& pin = leak.pins.front();
  EXPECT_EQ(name_of(pin.cause), GetParam().name) << ran.out;
  EXPECT_EQ(pin.loaders, GetParam().name == "awt-app-context" ? 1 : ran.result.iterations - 1);
  EXPECT_EQ(pin.path.back().to, "fixture.PluginLoader");

  EXPECT_LT(reports::suspect_step(pin), pin.path.size()) << ran.out;
  expect_the_true_line(GetParam().name, pin);

  EXPECT_EQ(box_.shell(request("/clear/another.Field")).out, std::to_string(leak.loaders));
  // The plugin knows a field of the JDK by the name that it has on JDK 8.
  std::string field = pin.suspect;
  const auto mechanism = std::ranges::find(pins::mechanisms(), pin.cause, &pins::Mechanism::cause);
  if (pin.jar == kJdkSource && !mechanism->jdk_field.empty()) field = mechanism->jdk_field;
  std::ranges::replace(field, ' ', '+');
  EXPECT_EQ(box_.shell(request("/clear/" + field)).out, "0") << ran.out;
}

TEST_P(StrongCause, PassesWhenFixed) {
  const Ran ran =
      run_scenario(box_, launching({GetParam().name, GetParam().jdk, "", "FIXED=1"}), settings(18));
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.result.leaks.empty());
}

INSTANTIATE_TEST_SUITE_P(Usual, StrongCause, testing::ValuesIn(on(kStrong, {17})), name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, StrongCause, testing::ValuesIn(on(kStrong, {8, 25})), name_of_case);

// The other cases skip the wait of `confirm`, to be quick.
class PatientCause : public StrongCause {};

TEST_P(PatientCause, LeaksWithTheDefaultSettings) {
  const bool pins_once = GetParam().name == "awt-app-context";
  const Ran ran =
      run_scenario(box_, launching({GetParam().name, GetParam().jdk}),
                   "--set loop.confirm=90s --set loop.settle=5s " + (pins_once ? settings(0) : ""));
  ASSERT_EQ(name_of(ran.result.verdict), "leak") << ran.log();
  EXPECT_EQ(name_of(ran.result.leaks.at(0).pins.at(0).cause), GetParam().name) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, PatientCause, testing::ValuesIn(on(kStrong, {17})), name_of_case);
INSTANTIATE_TEST_SUITE_P(SlowOn8, PatientCause, testing::ValuesIn(on({"logging-level"}, {8})),
                         name_of_case);

class SoftCause : public StrongCause {};

TEST_P(SoftCause, Passes) {
  const Ran ran = run_scenario(box_, launching({GetParam().name, GetParam().jdk}), settings(18));
  EXPECT_EQ(ran.code, 0) << ran.log();
  // The others are held only weakly, or only by some JDKs.
  const bool piles_up = GetParam().name == "resource-bundle" ||
                        (GetParam().name == "soft-bean-introspector" && GetParam().jdk != 8);
  if (!piles_up) return;
  const auto note = std::ranges::find(ran.result.notes, NoteKind::kSoftOnly, &Note::kind);
  ASSERT_NE(note, ran.result.notes.end()) << ran.out;
  EXPECT_TRUE(GetParam().name.ends_with(name_of(note->pins.at(0).cause))) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Usual, SoftCause, testing::ValuesIn(on(kSoft, {17})), name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, SoftCause, testing::ValuesIn(on(kSoft, {8, 25})), name_of_case);

TEST(Causes, EachHasARealCase) {
  std::set<std::string_view> covered{
      "instance-field", "other-loader",  // The fallbacks.
      "class-transformer"};              // It needs an agent, and is in inference_test.cpp.
  covered.insert(kStrong.begin(), kStrong.end());
  covered.insert(kSoft.begin(), kSoft.end());
  for (const pins::Mechanism& mechanism : pins::mechanisms())
    EXPECT_TRUE(covered.contains(name_of(mechanism.cause))) << name_of(mechanism.cause);
}

}  // namespace
}  // namespace leakloop::test
