// The leaks of scenarios/published/objects, with the releases from Maven Central.

#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <yaml-cpp/yaml.h>

#include "analyzers/model/finding.h"
#include "support/regex.h"
#include "support/text.h"
#include "tests/support/driver.h"
#include "tests/support/published.h"

namespace leakloop::test {
namespace {

class PublishedObjects : public testing::TestWithParam<std::string> {
 public:
  static std::set<std::string> names() {
    std::set<std::string> stems;
    for (const fs::path& file : fs::directory_iterator(folder())) {
      if (file.extension() == ".yaml") stems.insert(file.stem());
    }
    return stems;
  }

  static YAML::Node expectations() {
    return YAML::LoadFile(source_dir() / "tests/data/published-objects.yaml");
  }

 protected:
  static fs::path folder() { return source_dir() / "scenarios/published/objects"; }

  // A headline's prose is left out, since it could have a field's name by chance.
  static std::string names_in(const nlohmann::json& finding) {
    std::string text;
    for (const char* key : {"suspect", "culprit", "path", "sites"}) {
      if (finding.contains(key)) text += finding.at(key).dump();
    }
    return text;
  }

  void SetUp() override {
    REQUIRE_TOOL(has_maven(), "Maven");
    REQUIRE_TOOL(!jdk_home(17).empty(), "JDK 17");
  }

  Ran run_cell(int cell, const std::string& out) const {
    return run(box_,
               shell_command({folder() / (GetParam() + ".yaml"), "--set",
                              "env.JAVA_HOME=" + jdk_home(17).string()}) +
                   fmt::format(" --set env.MAVEN_OPTS=-XX:TieredStopAtLevel=1 --only {}", cell),
               out);
  }

  Sandbox box_;
};

TEST_P(PublishedObjects, LeaksThroughItsHolderAndPassesAfterItsFix) {
  const Ran leaking = run_cell(1, "out");
  fmt::print("{}", leaking.out);
  ASSERT_EQ(name_of(leaking.result.verdict), "leak") << leaking.log();
  EXPECT_EQ(leaking.code, 1);
  const nlohmann::json findings =
      nlohmann::json::parse(box_.read("out/result.json")).at("findings");
  ASSERT_FALSE(findings.empty()) << leaking.out;
  EXPECT_EQ(findings.at(0).at("kind"), "objects");
  const YAML::Node expected = expectations()[GetParam()];
  EXPECT_TRUE(partial_match(names_in(findings.at(0)), expected["names"].as<std::string>()))
      << findings.dump(2);
  expect_site(findings_of(leaking.result.leaks).at(0).pin().sites, expected, leaking.out);

  const Ran fixed = run_cell(2, "fixed");
  EXPECT_EQ(name_of(fixed.result.verdict), "pass") << fixed.log();
  EXPECT_EQ(fixed.code, 0);
  const Finished compared = box_.shell("leakloop compare out fixed");
  EXPECT_EQ(compared.code, 0) << compared.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, PublishedObjects, testing::ValuesIn(PublishedObjects::names()),
                         [](const auto& each) { return identifier(each.param); });

TEST(PublishedLeaksOfObjects, AllHaveAHolderAndAreInTheManual) {
  const std::string manual = read_input(source_dir() / "docs/published.md", 1 << 20);
  EXPECT_GE(PublishedObjects::names().size(), 13U);
  for (const std::string& name : PublishedObjects::names()) {
    EXPECT_TRUE(PublishedObjects::expectations()[name].IsMap()) << name;
    EXPECT_CONTAINS(manual, "/objects/" + name + ".yaml)");
  }
}

}  // namespace
}  // namespace leakloop::test
