// The scripts of the GitHub action and of the GitLab example, run as those services run them.

#include <fmt/format.h>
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

std::string script_of_step(const std::string& id) {
  for (const auto& step : YAML::LoadFile(source_dir() / "action.yml")["runs"]["steps"]) {
    if (step["id"].as<std::string>("") == id) return step["run"].as<std::string>();
  }
  return "exit 127";
}

TEST_F(CiExamples, TheActionFailsOnALeakAndPassesAHealthyCell) {
  box_.write("a b.yaml", launching({"$KIND"}) + "matrix: {KIND: [static-field, healthy]}\n");
  const std::string variables =
      "LEAKLOOP=leakloop GITHUB_STEP_SUMMARY=summary GITHUB_OUTPUT=output SCENARIO='a b.yaml'";
  EXPECT_EQ(run_script(script_of_step("run"), variables + " OUT=all ONLY="), 1);
  EXPECT_EQ(run_script(script_of_step("run"), variables + " OUT=one ONLY=KIND=healthy"), 0);
  EXPECT_EQ(box_.read("output"), "verdict=leak\nverdict=pass\n");
  EXPECT_CONTAINS(box_.read("summary"), "fixture.Holders.listeners");
}

TEST_F(CiExamples, TheActionRunsATestSuiteAndKeepsTheQuotesOfItsCommand) {
  EXPECT_EQ(run_script(script_of_step("run"),
                       "LEAKLOOP=leakloop GITHUB_STEP_SUMMARY=summary GITHUB_OUTPUT=output OUT=out "
                       "TEST='touch \"no tests\"'"),
            3);
  EXPECT_TRUE(fs::exists(box_ / "no tests"));
  EXPECT_EQ(box_.read("output"), "verdict=inconclusive\n");
  EXPECT_CONTAINS(box_.read("summary"), "No test class was seen to run");
}

TEST_F(CiExamples, TheActionNamesAReportForEachJobAndAProgramForEachVersionOfTheSources) {
  const auto names = [&](const std::string& inputs) {
    fs::remove(box_ / "output");
    const std::string runner =
        "GITHUB_ACTION_PATH=tools/leakloop GITHUB_OUTPUT=output RUNNER_TEMP=/t ";
    EXPECT_EQ(run_script(script_of_step("names"), runner + inputs), 0);
    return box_.read("output");
  };
  box_.shell(
      "cd tools/leakloop && mkdir cmake support analyzers reports harness && :>CMakeLists.txt");
  const std::string alone = names("JOBS=1 JOB=0");
  EXPECT_CONTAINS(alone, "program=/t/leakloop-program/bin/leakloop\nartifact=leakloop-report\n");
  EXPECT_CONTAINS(names("JOBS=3 JOB=2"), "artifact=leakloop-report-2\n");
  EXPECT_CONTAINS(names("JOBS=3 JOB=2 PROGRAM=mine ARTIFACT=own"), "program=mine\nartifact=own\n");
  EXPECT_EQ(names("JOBS=1 JOB=0"), alone);
  box_.write("tools/leakloop/harness/new.cpp", "");
  EXPECT_NE(names("JOBS=1 JOB=0"), alone);
}

TEST_F(CiExamples, TheGitLabJobFailsOnALeakAndLeavesItsJUnitReport) {
  const YAML::Node job =
      YAML::LoadFile(source_dir() / "docs/examples/gitlab-ci.yml")["loader-leaks"];
  std::string script;
  for (const auto& line : job["script"]) script += line.as<std::string>() + "\n";
  box_.write("leakloop.yaml", launching({"static-field"}));
  EXPECT_EQ(run_script(script), 1);
  EXPECT_EQ(box_.read("dev.log"), "build\n");
  EXPECT_CONTAINS(box_.read(job["artifacts"]["reports"]["junit"].as<std::string>()), "<failure");
}

}  // namespace
}  // namespace leakloop::test
