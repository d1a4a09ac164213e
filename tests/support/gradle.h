#pragma once

#include <string>

#include "tests/support/java.h"

namespace leakloop::test {

// A copy of a ready project, with daemons that only this test sees.
class Gradle : public testing::Test {
 protected:
  void SetUp() override;

  virtual std::string project() const { return "gradle"; }

  std::string in_project_command(const std::string& command) const;
  Finished in_project(const std::string& command) const;
  Ran run(const std::string& arguments, const std::string& out = "out") const;

  // Its flags keep it from serving the project. Returns its pid.
  int start_unrelated_daemon() const;

  // Copies a file of tests/fixtures into a folder of the project.
  void add_fixture(const fs::path& file, const fs::path& folder) const;
  void append(const std::string& file, const std::string& text) const;

  Sandbox box_;
  int version_ = 8;
  int jdk_ = kSystemJdk;
};

}  // namespace leakloop::test
