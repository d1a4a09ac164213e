#pragma once

// A small project with a test suite, which both Maven and Gradle can build.

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "tests/support/java.h"

namespace leakloop::test {

enum class Framework : uint8_t { kJunit4, kJunit5, kJunit6, kTestng };

// Its classes are shop.T1Test, shop.T2Test and so on. Each has two tests, and runs in that order.
struct Suite {
  Framework framework = Framework::kJunit5;
  std::string shop;  // The members of the class Shop, which is the project's main code.
  // The statements of each class's tests, and those that follow each test.
  std::vector<std::string> tests;
  std::string after;
  std::string members;                    // Of each test class.
  std::vector<std::string> dependencies;  // As "GROUP:ARTIFACT:VERSION".
  std::string surefire;                   // Elements of its configuration.
  std::string gradle;                     // Statements for its task `test`.
};

void write_project(const Sandbox& box, const Suite& suite, const fs::path& folder = "project");

struct Tested : Ran {
  nlohmann::json findings;

  // Null if no finding has this in its suspect or its headline.
  nlohmann::json finding(const std::string& part) const;
};

constexpr int kUsualJdk = 17;

// The shell text that enters `project`, with that JDK and with Gradle's daemons kept apart.
std::string entering_project(int jdk = kUsualJdk, int gradle = 8);

// `leakloop test ARGUMENTS` in `project`, into the run folder `out`.
Tested test_suite(const Sandbox& box, const std::string& arguments, const std::string& out = "out",
                  const std::string& entering = entering_project());

}  // namespace leakloop::test
