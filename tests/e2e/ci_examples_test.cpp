// The scripts of the GitHub action and of the GitLab example, run as those services run them.

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "tests/support/java.h"

namespace leakloop::test {
namespace {

// A project with leakloop at tools/leakloop. That is built already, so `dev` only takes notes.
class CiExamples : public testing::Test {
 protected:
  CiExamples() {
    const fs::path dev = box_.write("tools/leakloop/dev", "#!/bin/sh\necho \"$@\" >>dev.log\n");
    fs::permissions(dev, fs::perms::owner_all);
    fs::create_directories(box_ / "tools/leakloop/build");
    fs::create_directory_symlink(binary_dir(), box_ / "tools/leakloop/build/release");
  }

  int run_script(const std::string& script, const std::string& variables = "") const {
    box_.write("script.sh", script);
    return box_.shell(fmt::format("{} bash -eo pipefail script.sh", variables)).code;
  }

  Sandbox box_;
};

TEST_F(CiExamples, TheActionFailsOnALeakAndPassesAHealthyCell) {
  std::string script;
  for (const auto& step : YAML::LoadFile(source_dir() / "action.yml")["runs"]["steps"]) {
    script += step["run"].as<std::string>("") + "\n";
  }
  box_.write("a b.yaml", launching({"$KIND"}) + "matrix: {KIND: [static-field, healthy]}\n");
  const std::string variables =
      "GITHUB_ACTION_PATH=tools/leakloop GITHUB_STEP_SUMMARY=summary GITHUB_OUTPUT=output "
      "SCENARIO='a b.yaml'";
  EXPECT_EQ(run_script(script, variables + " OUT=all ONLY="), 1);
  EXPECT_EQ(run_script(script, variables + " OUT=one ONLY=KIND=healthy"), 0);
  EXPECT_EQ(box_.read("dev.log"), "build\nbuild\n");
  EXPECT_EQ(box_.read("output"), "verdict=leak\nverdict=pass\n");
  EXPECT_CONTAINS(box_.read("summary"), "fixture.Holders.listeners");
}

TEST_F(CiExamples, TheGitLabJobFailsOnALeakAndLeavesItsJUnitReport) {
  const YAML::Node job =
      YAML::LoadFile(source_dir() / "docs/examples/gitlab-ci.yml")["loader-leaks"];
  std::string script;
  for (const auto& line : job["script"]) script += line.as<std::string>() + "\n";
  box_.write("leakloop.yaml", launching({"static-field"}));
  EXPECT_EQ(run_script(script), 1);
  EXPECT_CONTAINS(box_.read(job["artifacts"]["reports"]["junit"].as<std::string>()), "<failure");
}

}  // namespace
}  // namespace leakloop::test
