#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "harness/os/child.h"
#include "support/file.h"

#define EXPECT_CONTAINS(text, part) \
  EXPECT_PRED_FORMAT2(::leakloop::test::is_part_of, std::string(part), std::string(text))
#define EXPECT_LACKS(text, part) \
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, std::string(part), std::string(text))

// Skips the test without its tool; but fails it in CI, which must have them all.
#define REQUIRE_TOOL(is_present, name)                                             \
  if (const bool has_tool = (is_present); !has_tool) {                             \
    if (::leakloop::test::tools_are_required()) FAIL() << (name) << " is missing"; \
    GTEST_SKIP() << (name) << " is missing";                                       \
  }

namespace leakloop::test {

// An empty part fails, since every text has it and the check would then be none.
testing::AssertionResult is_part_of(const char* part_source, const char* text_source,
                                    const std::string& part, const std::string& text);

bool tools_are_required();
fs::path source_dir();
fs::path binary_dir();
fs::path tools_dir();  // Where ./dev puts what comes from conda-forge.

// The message of the exception that `work` throws; empty if it throws none.
template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

// For the name of a parameterized test.
std::string identifier(std::string_view text);

struct Finished {
  int code = 0;
  std::string out;
  std::string err;
};

// A temporary folder. What is started in it ends with it.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  fs::path operator/(const fs::path& name) const { return path_ / name; }
  fs::path write(const fs::path& name, std::string_view content) const;
  std::string read(const fs::path& name) const;

  // `leakloop` is on the PATH of both.
  Finished shell(const std::string& command) const;
  Child start(const std::string& command, const std::string& log) const;

  // Fails the test after a minute.
  void await_text(const fs::path& name, std::string_view text) const;
  static int await_exit(Child& child);

  // The JVMs that were started in it, and still run.
  std::vector<int> jvms() const;

 private:
  fs::path path_;
  std::string marker_;
};

}  // namespace leakloop::test
