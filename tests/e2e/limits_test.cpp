// Input past a limit is refused under a cap on memory and on CPU time.

#include <fcntl.h>

#include <fmt/format.h>

#include "tests/support/heap_builder.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class Limits : public testing::Test {
 protected:
  std::string refusal_of(const std::string& arguments) const {
    const Finished ran = box_.shell("ulimit -d 400000; ulimit -t 20; leakloop " + arguments);
    EXPECT_EQ(ran.code, 2) << ran.err;
    return ran.err;
  }

  std::string refusal_of_scenario(const std::string& rest) const {
    box_.write("s.yaml", "target: {pid: 7}\nloop: {run: make}\n" + rest);
    return refusal_of("run s.yaml");
  }

  Sandbox box_;
};

TEST_F(Limits, OfAScenario) {
  std::string matrix = "matrix:\n";
  std::string keys = "matrix:\n";
  std::string aliases = "env:\n  A0: &a0 [x, x]\n";
  for (int index = 1; index < 200; ++index) {
    matrix += fmt::format("  M{}: [a, b]\n", index);
    keys += fmt::format("  M{}: a\n", index);
    aliases += fmt::format("  A{0}: &a{0} [*a{1}, *a{1}]\n", index, index - 1);
  }
  EXPECT_CONTAINS(refusal_of_scenario(matrix), "over 256 cells");
  EXPECT_CONTAINS(refusal_of_scenario(keys), "over 100 keys");
  EXPECT_CONTAINS(refusal_of_scenario(aliases), "aliases expand to over the limit of 2 MiB");
  EXPECT_CONTAINS(refusal_of_scenario("env: &cycle {A: *cycle}"), "aliases expand");
  EXPECT_CONTAINS(refusal_of_scenario("a: " + std::string(100'000, '[')), "than 499 levels deep");
  fs::resize_file(box_ / "s.yaml", size_t{1} << 36);
  EXPECT_CONTAINS(refusal_of("run s.yaml"), "over the limit of 1.0 MiB");
}

TEST_F(Limits, OfGzipExpansion) {
  box_.write("head", HeapBuilder().write());
  box_.shell(
      "gzip head; head -c 50m /dev/zero | gzip >part; cat head.gz $(yes part | head -2000) >x");
  EXPECT_CONTAINS(refusal_of("analyze x --threads 2"), "x: inflates to over 500 times its size");
}

TEST_F(Limits, OfTheIndex) {
  HeapBuilder heap(4);
  const Id type = heap.type("[Ljava/lang/Object;");
  constexpr uint64_t kLength = 1'000'000'000;
  const std::string whole = heap.write();
  const fs::path file = box_.write("x", whole.substr(0, whole.size() - 9));  // Without its end.
  const Descriptor end = try_open(file, O_WRONLY | O_APPEND);
  for (Id index = 1; index <= 5; ++index) {
    const std::string array = heap.number(0x22, 1) + heap.id(index << 24) + heap.number(0, 4) +
                              heap.number(kLength, 4) + heap.id(type);
    const std::string segment =
        heap.number(0x1C, 1) + heap.number(0, 4) + heap.number(array.size() + 4 * kLength, 4);
    write_all(end, segment + array, file);
    fs::resize_file(file, fs::file_size(file) + 4 * kLength);  // Sparse, so it takes no room.
  }
  write_all(end, heap.record(0x2C, ""), file);
  EXPECT_CONTAINS(refusal_of("analyze x --threads 2"), "x: too large");
}

TEST_F(Limits, OfATrend) {
  std::string histograms;
  for (int index = 0; index < 30'000; ++index) histograms += fmt::format("1: 1 16 a.C{}\n", index);
  box_.write("h", histograms);
  EXPECT_CONTAINS(refusal_of("trend h"), "over the limit of 500 million counts");
}

}  // namespace
}  // namespace leakloop::test
