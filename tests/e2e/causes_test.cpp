// A real leak and its fixed twin for every cause, with the JVM as the oracle.

#include "analyzers/leaks/causes.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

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

class Cause : public testing::TestWithParam<Case> {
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

TEST_P(Cause, LeaksThroughTheFieldThatFreesTheLoaders) {
  const int pid = start_host(box_, {GetParam().name, GetParam().jdk});
  const Ran ran = run_scenario(box_, scenario_for(fmt::format("pid: {}", pid)), settings(6));
  ASSERT_EQ(ran.code, 1) << ran.log();
  ASSERT_EQ(ran.result.leaks.size(), 1U) << ran.out;
  const Leak& leak = ran.result.leaks.front();
  EXPECT_EQ(leak.family, "fixture.PluginLoader (plugin.jar)");
  ASSERT_EQ(leak.pins.size(), 1U) << ran.out;
  const Pin& pin = leak.pins.front();
  EXPECT_EQ(pin.cause, GetParam().name) << ran.out;
  EXPECT_EQ(pin.loaders, GetParam().name == "awt-app-context" ? 1 : ran.result.iterations - 1);
  EXPECT_EQ(pin.path.back().to, "fixture.PluginLoader");

  EXPECT_EQ(box_.shell(request("/clear/another.Field")).out, std::to_string(leak.loaders));
  std::string field = pin.suspect;
  std::ranges::replace(field, ' ', '+');
  EXPECT_EQ(box_.shell(request("/clear/" + field)).out, "0") << ran.out;
}

TEST_P(Cause, PassesWhenFixed) {
  const Ran ran =
      run_scenario(box_, launching({GetParam().name, GetParam().jdk, "", "FIXED=1"}), settings(18));
  EXPECT_EQ(ran.code, 0) << ran.log();
  EXPECT_TRUE(ran.result.leaks.empty());
}

INSTANTIATE_TEST_SUITE_P(Usual, Cause, testing::ValuesIn(on(kStrong, {17})), name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, Cause, testing::ValuesIn(on(kStrong, {8, 25})), name_of_case);

class SoftCause : public Cause {};

TEST_P(SoftCause, Passes) {
  const Ran ran = run_scenario(box_, launching({GetParam().name, GetParam().jdk}), settings(18));
  EXPECT_EQ(ran.code, 0) << ran.log();
  // The others are held only weakly, or only by some JDKs.
  const bool piles_up = GetParam().name == "resource-bundle" ||
                        (GetParam().name == "soft-bean-introspector" && GetParam().jdk != 8);
  if (!piles_up) return;
  const auto note = std::ranges::find(ran.result.notes, NoteKind::kSoftOnly, &Note::kind);
  ASSERT_NE(note, ran.result.notes.end()) << ran.out;
  EXPECT_TRUE(GetParam().name.ends_with(note->pins.at(0).cause)) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Usual, SoftCause, testing::ValuesIn(on(kSoft, {17})), name_of_case);
INSTANTIATE_TEST_SUITE_P(Slow, SoftCause, testing::ValuesIn(on(kSoft, {8, 25})), name_of_case);

TEST(Causes, EachHasARealCase) {
  std::set<std::string_view> covered{"instance-field", "other-loader"};  // The fallbacks.
  covered.insert(kStrong.begin(), kStrong.end());
  covered.insert(kSoft.begin(), kSoft.end());
  for (const leaks::Cause& cause : leaks::causes())
    EXPECT_TRUE(covered.contains(cause.id)) << cause.id;
}

}  // namespace
}  // namespace leakloop::test
