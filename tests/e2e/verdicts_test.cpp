// The verdict on real JVMs: every shape of leak and of health, on each JDK and collector.

#include <array>

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/cases.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

struct VerdictCase {
  Host host;
  Verdict verdict = Verdict::kPass;
  std::string sign;  // The cause of a leak, or the note of a pass.
};

// Healthy, though their counts rise.
std::vector<VerdictCase> healthy_shapes(int jdk) {
  return {{{"soft-cache", jdk}, Verdict::kPass, "soft-only"},
          {{"last-few", jdk}, Verdict::kPass, "bounded"},
          {{"released-late", jdk}},
          {{"finalizable", jdk}}};
}

std::vector<VerdictCase> shapes(int jdk) {
  std::vector<VerdictCase> cases = healthy_shapes(jdk);
  for (const auto& [name, cause] :
       std::map<std::string, std::string>{{"static-field", "static-field"},
                                          {"thread-local", "thread-local"},
                                          {"running-thread", "running-thread"},
                                          {"class-value", "class-value"},
                                          {"class-value-and-soft", "class-value"},
                                          {"every-fourth", "static-field"},
                                          {"late-start", "static-field"}}) {
    cases.push_back({{name, jdk}, Verdict::kLeak, cause});
    cases.push_back({{name, jdk, "", "FIXED=1"}});
  }
  return cases;
}

std::vector<std::string> collectors_of(int jdk) {
  if (jdk < 17) return {"Serial", "Parallel", "G1", "ConcMarkSweep"};
  return {"Serial", "Parallel", "G1", "Z", "Shenandoah"};
}

// A leak and its twin; or, where the JVM cannot unload on request, neither verdict.
std::vector<VerdictCase> without_explicit_collections(int jdk) {
  std::vector<VerdictCase> cases;
  for (const std::string& name : collectors_of(jdk)) {
    const std::string flags = fmt::format("-XX:+Use{}GC -XX:+DisableExplicitGC", name);
    if (name == "Shenandoah") {
      cases.push_back({{"static-field", jdk, flags}, Verdict::kInconclusive});
      continue;
    }
    cases.push_back({{"thread-local", jdk, flags}, Verdict::kLeak, "thread-local"});
    cases.push_back({{"thread-local", jdk, flags, "FIXED=1"}});
  }
  return cases;
}

// Each leak and its twin seven times, with the JDKs and each one's collectors in rotation.
std::vector<VerdictCase> spread_cases() {
  constexpr std::array kJdks{8, 11, 17, 21, 25};
  std::map<std::string, std::string> causes{{"class-value-and-soft", "class-value"},
                                            {"every-fourth", "static-field"},
                                            {"late-start", "static-field"},
                                            {"parent-chain", "child-loader"}};
  for (const std::string& name : kStrong) causes[name] = name;
  causes.erase("awt-app-context");  // It pins only once, which takes the strict mode.
  std::vector<VerdictCase> cases;
  std::map<int, size_t> turns;
  size_t turn = 0;
  for (const auto& [name, cause] : causes) {
    for (int count = 0; count < 7; ++count) {
      const int jdk = kJdks.at(turn++ % kJdks.size());
      if (!exists_on(name, jdk)) continue;
      const std::vector<std::string> collectors = collectors_of(jdk);
      const std::string flags =
          fmt::format("-XX:+Use{}GC", collectors[turns[jdk]++ % collectors.size()]);
      cases.push_back({{name, jdk, flags}, Verdict::kLeak, cause});
      cases.push_back({{name, jdk, flags, "FIXED=1"}});
    }
  }
  return cases;
}

std::vector<VerdictCase> usual_cases() {
  std::vector<VerdictCase> cases = shapes(17);
  for (const int jdk : {8, 11, 21, 25}) {
    const std::string flags =
        jdk == 8 ? "-XX:+DisableExplicitGC" : (jdk == 21 ? "-XX:+UseZGC" : "");
    cases.push_back({{"thread-local", jdk, flags}, Verdict::kLeak, "thread-local"});
    cases.push_back({{"class-value", jdk, flags}, Verdict::kLeak, "class-value"});
    cases.push_back({{"thread-local", jdk, flags, "FIXED=1"}});
    cases.push_back({{"soft-cache", jdk, flags}, Verdict::kPass, "soft-only"});
  }
  cases.push_back({{"healthy", 17, "-Xnoclassgc"}, Verdict::kInconclusive});
  cases.push_back(
      {{"healthy", 25, "-XX:+UseShenandoahGC -XX:+DisableExplicitGC"}, Verdict::kInconclusive});
  cases.push_back({{"static-field", 25, "-XX:+UseShenandoahGC"}, Verdict::kLeak, "static-field"});
  cases.push_back(
      {{"healthy", 21,
        "-XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:-ClassUnloadingWithConcurrentMark"}});
  for (const int jdk : {8, 17}) {
    cases.push_back({{"healthy", jdk, "-XX:-UsePerfData"}});
    cases.push_back(
        {{"static-field", jdk, "-XX:-UseCompressedOops -XX:-UseCompressedClassPointers"},
         Verdict::kLeak,
         "static-field"});
  }
  cases.push_back({{"healthy", 17, "-Xrs"}});
  cases.push_back({{"parent-chain", 17}, Verdict::kLeak, "child-loader"});
  return cases;
}

std::vector<VerdictCase> slow_cases() {
  std::vector<VerdictCase> cases;
  for (const int jdk : {8, 11, 17, 21, 25}) {
    if (jdk != 17) std::ranges::copy(healthy_shapes(jdk), std::back_inserter(cases));
    std::ranges::copy(without_explicit_collections(jdk), std::back_inserter(cases));
  }
  cases.push_back({{"passing-threads", 21}, Verdict::kPass, "slow-release"});
  return cases;
}

class RealJvm : public testing::TestWithParam<VerdictCase> {};

TEST_P(RealJvm, GetsTheRightVerdict) {
  const auto& [host, verdict, sign] = GetParam();
  REQUIRE_TOOL(!jdk_home(host.jdk).empty(), fmt::format("JDK {}", host.jdk));
  const Sandbox box;
  const bool needs_time = host.name == "released-late" || host.name == "passing-threads";
  const Ran ran = run_scenario(box, launching(host),
                               needs_time ? "--set loop.confirm=90s --set loop.settle=5s" : "");
  ASSERT_EQ(name_of(ran.result.verdict), name_of(verdict)) << ran.log();
  EXPECT_TRUE(box.jvms().empty());
  EXPECT_CONTAINS(ran.result.targets.at(0).java_version, std::to_string(host.jdk) + ".");
  if (verdict == Verdict::kLeak) {
    EXPECT_EQ(ran.code, 1);
    EXPECT_EQ(name_of(ran.result.leaks.at(0).pins.at(0).cause), sign) << ran.out;
    EXPECT_EQ(contains(ran.out, "The ClassValue in plugin.Leaks.INFO "), sign == "class-value")
        << ran.out;
    EXPECT_NEAR(ran.result.leaks.at(0).per_iteration.value_or(0),
                host.name == "every-fourth" ? 0.25 : 1, 0.1);
  } else {
    EXPECT_EQ(ran.code, verdict == Verdict::kPass ? 0 : 3);
    EXPECT_TRUE(sign.empty() || ran.has_note(sign)) << ran.out;
  }
}

std::string name_of_verdict_case(const testing::TestParamInfo<VerdictCase>& info) {
  const Host& host = info.param.host;
  return identifier(fmt::format("{}{}_jdk{}{}", host.name, host.env.empty() ? "" : "_fixed",
                                host.jdk, host.flags));
}

INSTANTIATE_TEST_SUITE_P(Usual, RealJvm, testing::ValuesIn(usual_cases()), name_of_verdict_case);
INSTANTIATE_TEST_SUITE_P(Slow, RealJvm, testing::ValuesIn(slow_cases()), name_of_verdict_case);
INSTANTIATE_TEST_SUITE_P(SlowSpread, RealJvm, testing::ValuesIn(spread_cases()),
                         name_of_verdict_case);

}  // namespace
}  // namespace leakloop::test
