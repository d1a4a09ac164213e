// Threads that idle in pools count against a budget unless their keep-alive is short.

#include <fmt/format.h>

#include "harness/jvm/hotspot.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

// For each line of its input, it leaves a pool with one idle thread. The line is the keep-alive in
// seconds; or 0, for a pool whose keep-alive is short but which has a task for tomorrow.
constexpr const char* kPools = R"(
import java.util.concurrent.*;
public class Pools {
  static int pools;
  static ExecutorService busyTomorrow() {
    ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(0);
    pool.setKeepAliveTime(20, TimeUnit.MILLISECONDS);
    pool.schedule(() -> {}, 1, TimeUnit.DAYS);
    return pool;
  }
  public static void main(String[] words) throws Exception {
    System.out.println("ready");
    for (java.util.Scanner lines = new java.util.Scanner(System.in); lines.hasNext(); ) {
      int seconds = lines.nextInt();
      ExecutorService pool = seconds == 0 ? busyTomorrow()
          : new ThreadPoolExecutor(0, 9, seconds, TimeUnit.SECONDS, new SynchronousQueue<>());
      pools++;
      Thread thread = pool.submit(Thread::currentThread).get();
      while (thread.getState() != Thread.State.TIMED_WAITING) Thread.sleep(1);
      System.out.println("left " + pools);
    }
    Thread.sleep(600000);
  }
})";

class IdlePools : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam()).empty(), fmt::format("JDK {}", GetParam()));
    box_.write("Pools.java", kPools);
    ASSERT_EQ(box_.shell("javac -J-XX:TieredStopAtLevel=1 --release 8 Pools.java").code, 0);
  }

  static std::string java() {
    return (jdk_home(GetParam()) / "bin/java").string() + " -Xmx64m Pools";
  }

  Ran run_with_keep_alive(int seconds) const {
    return run_scenario(
        box_, fmt::format("target: {{launch: {}, ready: {{log: ready}}}}\n"
                          "loop: {{iterations: 12, run: {{send: '{}'}}, until: {{log: left}}}}\n"
                          "assert: {{allow_idle: true, threads: {{per_iteration: 0.5}}}}",
                          java(), seconds));
  }

  Sandbox box_;
};

TEST_P(IdlePools, AKeepAliveOfADayBreaksTheBudgetAndOneOfAMinuteDoesNot) {
  const Ran day = run_with_keep_alive(24 * 3600);
  EXPECT_EQ(day.code, 1) << day.log();
  EXPECT_CONTAINS(day.result.reason, "assert.threads allows 0.5");
  const Ran minute = run_with_keep_alive(60);
  EXPECT_EQ(minute.code, 0) << minute.log();
}

TEST_P(IdlePools, AThreadThatAScheduledTaskKeepsPastItsKeepAliveBreaksTheBudget) {
  const Ran ran = run_with_keep_alive(0);
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "assert.threads allows 0.5");
}

// The deadlines of a JVM with a clock of its own say nothing to leakloop.
TEST_P(IdlePools, ADumpTellsTheKeepAlivesWhereTheSystemDoesNot) {
  const std::string own_clock = "unshare --time --monotonic 9000 --fork ";
  REQUIRE_TOOL(box_.shell(own_clock + "true").code == 0, "the right to unshare");
  box_.write("keep-alives", "60 86400 600 3600 86400\n");
  box_.start(own_clock + java() + " <keep-alives", "pools.log");
  box_.await_text("pools.log", "left 5");
  const auto lasting_threads = [&](bool may_dump) {
    HotSpot jvm(require_jvm(box_.jvms().at(0)), 60, {box_ / ".", box_ / "."});
    if (may_dump) jvm.allow_dumps_for_threads(box_ / "pools.hprof");
    return jvm.sample({}).sample.threads;
  };
  const int64_t without_pools = lasting_threads(false);
  EXPECT_EQ(lasting_threads(true), without_pools + 3);
  EXPECT_FALSE(fs::exists(box_ / "pools.hprof"));
}

INSTANTIATE_TEST_SUITE_P(Jdks, IdlePools, testing::Values(8, kSystemJdk, 25));

}  // namespace
}  // namespace leakloop::test
