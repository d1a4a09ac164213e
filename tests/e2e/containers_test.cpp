// JVMs whose files and memory are confined. Mount namespaces stand in for containers, and plain
// files for those of a control group.

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Confined : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(box_.shell("unshare --mount true").code == 0, "the right to unshare");
  }

  // Its /tmp has room for the attach socket, and none for a dump. Its /mnt is a volume on a disk.
  void start(const std::string& mounts, const std::string& env = "") {
    fs::create_directory(box_ / "volume");
    box_.write("container.sh",
               fmt::format("set -e\nmount --bind volume /mnt\nmount -t tmpfs -o size=1m none /tmp\n"
                           "{}\nexec {}",
                           mounts, Host{.name = "static-field", .env = env}.command()));
    pid_ = box_.start("exec unshare --mount sh container.sh", "host.log").pid();
    box_.await_text("host.log", "listening");
  }

  Ran loop(const std::string& settings = "") const {
    return run_scenario(box_, scenario_for(fmt::format("pid: {}", pid_)),
                        "--set loop.iterations=8 " + settings);
  }

  std::string left_behind() const {
    return box_
        .shell(
            fmt::format("cd /proc/{}/root && ls -d tmp/leakloop* mnt/* var/tmp/* dev/shm/*", pid_))
        .out;
  }

  // Mounts what the JVM's group would show of itself, in both versions.
  static std::string with_memory(int limit, int used) {
    return fmt::format(R"(mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/memory
      (cd /sys/fs/cgroup; echo {0} | tee memory.max >memory/memory.limit_in_bytes
       echo {1} | tee memory.current >memory/memory.usage_in_bytes)
      )",
                       int64_t{limit} << 20, int64_t{used} << 20);
  }

  Sandbox box_;
  int pid_ = 0;
};

constexpr const char* kNowhereToWrite =
    "mount -t tmpfs -o ro none /var/tmp; mount -t tmpfs -o size=1m none /dev/shm\n";

TEST_F(Confined, ASmallTmpIsPassedOverForAPlaceWithRoom) {
  start("mount -t tmpfs none /var/tmp; mount -t tmpfs none /dev/shm");
  const Ran ran = loop();
  EXPECT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(left_behind(), "");
  EXPECT_CONTAINS(box_.shell(fmt::format("leakloop jvms | grep '^{} '", pid_)).out, "mnt:[");
}

TEST_F(Confined, WithoutSuchAPlaceTheKeyIsNamedAndThenServes) {
  start(kNowhereToWrite);
  const Ran without = loop();
  EXPECT_EQ(without.code, 3) << without.log();
  EXPECT_CONTAINS(without.result.reason, "its /tmp has ");
  EXPECT_CONTAINS(without.result.reason, "dump.dir");
  EXPECT_EQ(loop("--set dump.dir=/mnt").code, 1);
  EXPECT_CONTAINS(loop("--set dump.dir=/missing").err, "/missing cannot be opened");

  const Finished watched = box_.shell(fmt::format(
      "leakloop watch {} --gc --dump-at 0 --dump-dir /mnt --count 2 --interval 10ms --out watched",
      pid_));
  EXPECT_FALSE(read_run(box_ / "watched").targets.at(0).dumps.empty())
      << watched.out << watched.err;
  EXPECT_EQ(left_behind(), "");
}

TEST_F(Confined, NoDumpGoesToATmpfsThatTheMemoryCannotHold) {
  start(with_memory(500, 490) + kNowhereToWrite + "mount -t tmpfs none /dev/shm");
  const Ran ran = loop();
  EXPECT_EQ(ran.code, 3) << ran.log();
  EXPECT_CONTAINS(ran.result.reason, "/dev/shm is a tmpfs, and the JVM has only 10.0 MiB");
  EXPECT_EQ(ran.result.targets.at(0).caps.container, 500 << 20);
}

}  // namespace
}  // namespace leakloop::test
