#include "support/parallel.h"

#include <atomic>
#include <latch>
#include <stdexcept>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace leakloop::test {
namespace {

class Parallel : public testing::Test {
 protected:
  void TearDown() override { set_thread_count(0); }
};

TEST_F(Parallel, RunsEachTaskOnceAlsoInsideOtherTasks) {
  for (const unsigned threads : {1, 2, 7, 3}) {
    set_thread_count(threads);
    std::vector<int> runs(40 * 50);
    parallel_for(40, [&](size_t outer) {
      parallel_for(50, [&](size_t inner) { ++runs[outer * 50 + inner]; });
    });
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1)) << threads;
  }
}

// Each latch opens only if both threads come to it, so this would hang if one stood idle.
TEST_F(Parallel, AThreadThatIsDoneHelpsWithTheWorkOfAnotherTask) {
  set_thread_count(2);
  for (const size_t longer : {0, 1}) {
    std::latch outer(2);
    std::latch inner(2);
    std::atomic<int> met = 0;
    parallel_for(2, [&](size_t task) {
      outer.arrive_and_wait();
      if (task != longer) return;
      parallel_for(2, [&](size_t) {
        inner.arrive_and_wait();
        ++met;
      });
    });
    EXPECT_EQ(met, 2);
  }
}

TEST_F(Parallel, RethrowsTheErrorOfTheLowestTask) {
  set_thread_count(4);
  std::string error;
  try {
    parallel_for(1000, [](size_t task) {
      if (task >= 500) throw std::runtime_error(std::to_string(task));
    });
  } catch (const std::runtime_error& thrown) {
    error = thrown.what();
  }
  EXPECT_EQ(error, "500");
}

}  // namespace
}  // namespace leakloop::test
