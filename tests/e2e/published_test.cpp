// The leaks of tests/data/published.yaml, with the releases from Maven Central.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "analyzers/model/finding.h"
#include "tests/support/cutting.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

YAML::Node all_cases() { return YAML::LoadFile(source_dir() / "tests/data/published.yaml"); }

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const YAML::Node& each : all_cases()) names.push_back(each["name"].as<std::string>());
  return names;
}

class Published : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    for (const YAML::Node& each : all_cases()) {
      if (each["name"].as<std::string>() == GetParam()) case_ = each;
    }
    REQUIRE_TOOL(box_.shell("command -v mvn").code == 0, "Maven");
    REQUIRE_TOOL(!jdk_home(jdk()).empty(), fmt::format("JDK {}", jdk()));
  }

  std::string text(const char* key) const { return case_[key].as<std::string>(""); }
  int jdk() const { return case_["jdk"].as<int>(17); }

  std::string path_of(const char* key, const std::string& version) const {
    std::string path;
    for (const YAML::Node& jar : case_[key])
      path += ":" + fetch_jar(box_, boost::algorithm::replace_all_copy(jar.as<std::string>(), "@",
                                                                       version));
    return path;
  }

  Driver driver_for(const std::string& version) const {
    return {.call = text("call"),
            .close = text("close"),
            .members = text("members"),
            .jdk = jdk(),
            .class_path = path_of("jars", version),
            .shared_path = path_of("shared", version),
            .flags = text("flags"),
            .boot = text("boot")};
  }

  void expect_the_right_explanation(const Ran& ran) const {
    std::vector<Pin> pins;
    for (const Leak& leak : ran.result.leaks)
      pins.insert(pins.end(), leak.pins.begin(), leak.pins.end());
    for (const Note& note : ran.result.notes) {
      if (note.kind == NoteKind::kBounded && case_["held"]) pins = note.pins;
    }
    ASSERT_FALSE(pins.empty()) << ran.log();
    EXPECT_LE(pins.size(), case_["pins"].as<size_t>(1)) << ran.out;
    const Pin first = case_["held"] ? pins.front() : findings_of(ran.result.leaks).front().pin();
    EXPECT_TRUE(RE2::PartialMatch(first.headline, text("names"))) << ran.out;
    ASSERT_FALSE(first.sites.empty()) << ran.out;
    EXPECT_TRUE(RE2::PartialMatch(first.sites.front().method, text("site"))) << ran.out;
  }

  Sandbox box_;
  YAML::Node case_;
};

TEST_P(Published, LeaksThroughWhatItsFixChangedAndPassesAfterIt) {
  const Ran leaking = run_scenario(box_, scenario_for(box_, driver_for(text("leaking"))),
                                   "--set loop.iterations=12");
  fmt::print("{}", leaking.out);
  ASSERT_EQ(leaking.code, case_["held"] ? 0 : 1) << leaking.log();
  expect_the_right_explanation(leaking);
  const Held held = closed_loaders_around_cutting(last_dump(box_, leaking));
  EXPECT_EQ(held.after, 0);
  // A dump has no reference from a class to its ClassValues, unless it is that of a primitive type.
  EXPECT_TRUE(held.before > 0 || leaking.result.leaks.at(0).pins.at(0).cause == "class-value");

  if (!case_["fixed"] && !case_["cleanup"] && !case_["flag"]) return;
  Driver twin = driver_for(text(case_["fixed"] ? "fixed" : "leaking"));
  twin.close += text("cleanup");
  twin.flags += " " + text("flag");
  const Ran fixed =
      run_scenario(box_, scenario_for(box_, twin), "--set loop.confirm=90s --set loop.settle=5s");
  EXPECT_EQ(fixed.code, 0) << fixed.log();
  EXPECT_EQ(fixed.has_note("slow-release"), case_["waits"].IsDefined()) << fixed.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, Published, testing::ValuesIn(case_names()),
                         [](const auto& each) { return identifier(each.param); });

}  // namespace
}  // namespace leakloop::test
