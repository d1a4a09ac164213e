#include "tests/fuzz/parsers.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

// Each file is named PARSER.FAULT. Most of the faults show only under the sanitizers.
TEST(Fuzzing, WhatItFoundIsHandled) {
  int replayed = 0;
  for (const auto& entry : fs::directory_iterator(source_dir() / "tests/fuzz/found")) {
    const fs::path& file = entry.path();
    const Parser parser = fuzzed_parsers().at(file.stem().string());
    EXPECT_EQ(error_of([&] { parser(try_read(file).value_or("")); }), "") << file;
    ++replayed;
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace leakloop::test
