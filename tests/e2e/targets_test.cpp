// Starting and finding JVMs, and never harming a process.

#include <unistd.h>

#include <fmt/format.h>

#include "harness/jvm/attach.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class Targets : public testing::Test {
 protected:
  Ran run_against(const std::string& target, const std::string& arguments = "") const {
    return run_scenario(box_, scenario_for(target), "--set loop.iterations=18 " + arguments);
  }

  void expect_refusal(int pid, const std::string& cause) const {
    const Ran ran = run_against(fmt::format("pid: {}", pid));
    EXPECT_EQ(ran.code, 2);
    EXPECT_CONTAINS(ran.err, cause);
    EXPECT_TRUE(status_of(pid));
    EXPECT_LACKS(box_.read("host.log"), "Full thread dump");
  }

  Sandbox box_;
};

TEST_F(Targets, AJvmThatRunsIsFoundAndLeftAsItWas) {
  const std::string tag = (box_ / "").parent_path().filename();
  const int pid =
      box_.start("exec " + Host{.flags = "-Xlog:gc:gc.log"}.command() + " " + tag, "host.log")
          .pid();
  box_.await_text("host.log", "listening");
  box_.write("host.pid", fmt::format(" {}\r\n", pid));
  const Attach attach(require_jvm(pid), 60);
  const auto outputs = [&] {
    const std::string list = attach.command("VM.log list");
    return list.substr(list.find("Log output configuration"));
  };
  const std::string before = outputs();
  for (const std::string& target :
       {fmt::format("pid: {}", pid), std::string("pid_file: host.pid"), "match: Host.*" + tag}) {
    const Ran ran =
        run_against(target, "--set 'loop.after=echo $LEAKLOOP_PID $LEAKLOOP_ITERATION'");
    ASSERT_EQ(ran.code, 0) << ran.log();
    EXPECT_EQ(box_.read("out/logs/0007-after.log"), fmt::format("{} 7\n", pid));
    EXPECT_CONTAINS(box_.read(fmt::format("out/logs/classes-{}.log", pid)),
                    "unloading class plugin.Leaks");
    EXPECT_EQ(outputs(), before);
  }
  EXPECT_CONTAINS(box_.shell("leakloop jvms").out, tag);
}

TEST_F(Targets, AJdk8WhoseCountersWereCleanedAwayStillPasses) {
  REQUIRE_TOOL(!jdk_home(8).empty(), "JDK 8");
  const int pid = start_host(box_, {"healthy", 8});
  ASSERT_EQ(box_.shell(fmt::format("rm /tmp/hsperfdata_*/{}", pid)).code, 0);
  const Ran ran = run_scenario(box_, scenario_for(fmt::format("pid: {}", pid)));
  EXPECT_EQ(ran.code, 0) << ran.log();
}

TEST_F(Targets, AMatchMustFitExactlyOneJvm) {
  const std::string tag = (box_ / "").parent_path().filename();
  EXPECT_CONTAINS(run_against("match: " + tag).err, "fits no JVM");
  for (const char* log : {"a.log", "b.log"}) {
    box_.start(Host().command() + " " + tag, log);
    box_.await_text(log, "listening");
  }
  const Ran ran = run_against("match: " + tag);
  EXPECT_EQ(ran.code, 2);
  EXPECT_CONTAINS(ran.err, "but fits 2");
}

TEST_F(Targets, AScriptMayStartTheJvmInAnyWay) {
  const std::string command = Host().command();
  for (const std::string& script :
       {command + "; echo done", "setsid " + command + " &", "exec env -i " + command}) {
    box_.write("start.sh", "rm -f port\n" + script);
    fs::remove(box_ / "port");
    const Ran ran = run_against("launch: sh start.sh\n  ready: {command: test -s port}");
    EXPECT_EQ(ran.code, 0) << script << ran.log();
    EXPECT_FALSE(status_of(ran.result.targets.at(0).process.pid)) << script;
  }
}

TEST_F(Targets, ReadinessMayBeAPortOrAUrl) {
  const int pid = start_host(box_, {});
  const std::string port = box_.read("port");
  for (const std::string& ready :
       {"port: " + port, fmt::format("http: 'http://127.0.0.1:{}/idle'", port)}) {
    EXPECT_EQ(run_against(fmt::format("pid: {}\n  ready: {{{}}}", pid, ready)).code, 0) << ready;
  }
  const Ran ran =
      run_against("launch: echo starting; sleep 600\n  ready: {log: never, timeout: 300ms}");
  EXPECT_EQ(ran.code, 4);
  EXPECT_CONTAINS(ran.result.log_tail, "starting");
}

TEST_F(Targets, ALaunchThatEndsAtOnceFails) {
  const Ran ran = run_against("launch: echo no such jar; exit 3");
  EXPECT_EQ(ran.code, 4);
  EXPECT_CONTAINS(ran.out, "exited with status 3");
  EXPECT_CONTAINS(ran.out, "no such jar");
}

TEST_F(Targets, Jdk8LogsItsUnloadsWhenItIsLaunched) {
  REQUIRE_TOOL(!jdk_home(8).empty(), "JDK 8");
  const Ran ran =
      run_scenario(box_, launching({.jdk = 8}), "--set env.JAVA_HOME=" + jdk_home(8).string());
  EXPECT_EQ(ran.result.targets.at(0).unload_source, "log");
  EXPECT_CONTAINS(box_.read("out/logs/host-launch.log"), "[Unloading class plugin.Leaks");
}

TEST_F(Targets, FlagsBeatTheCommandLineOrTheRunIsRefused) {
  const std::string cap = "--set target.max_metaspace=64m --set target.jvm_args=-Dx=1";
  const Ran ran = run_scenario(box_, launching({.flags = "-XX:MaxMetaspaceSize=1g"}), cap);
  EXPECT_EQ(ran.result.targets.at(0).caps.metaspace, 64 << 20);
  const Ran refused = run_scenario(box_, launching({.env = "_JAVA_OPTIONS="}), cap);
  EXPECT_EQ(refused.code, 2);
  EXPECT_CONTAINS(refused.err, "did not reach the JVM");
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_F(Targets, AProcessThatIsNoJvmIsRefused) {
  expect_refusal(box_.start("exec sleep 600", "host.log").pid(), "is not a JVM");
  EXPECT_CONTAINS(run_against("pid: 999999999").err, "no process with pid");
}

TEST_F(Targets, AJvmWithAttachDisabledIsRefused) {
  for (const char* counters : {"", " -XX:-UsePerfData"}) {
    expect_refusal(
        start_host(box_, {.flags = std::string("-XX:+DisableAttachMechanism") + counters}),
        "attach disabled");
  }
}

TEST_F(Targets, AJvmThatCannotTakeSigquitIsRefused) {
  const int pid = start_host(box_, {.flags = "-Xrs"});
  ASSERT_TRUE(fs::remove(fmt::format("/tmp/.java_pid{}", pid)));
  expect_refusal(pid, "cannot take the SIGQUIT");
}

TEST_F(Targets, AJvmOfAnotherUserOrGroupIsRefused) {
  REQUIRE_TOOL(geteuid() == 0, "root");
  fs::permissions(box_ / ".", fs::perms::all);
  for (const char* file : {"leakloop", "tests/fixtures/host.jar", "tests/fixtures/plugin.jar"}) {
    fs::copy(binary_dir() / file, box_ / ".");
  }
  const Child host = box_.start(
      "CASE=healthy exec setpriv --reuid=65534 --regid=65534 --clear-groups /usr/bin/java "
      "-cp host.jar fixture.Host plugin.jar port",
      "host.log");
  box_.await_text("host.log", "listening");
  box_.write("s.yaml", scenario_for(fmt::format("pid: {}", host.pid())));
  for (const auto& [ids, cause] :
       {std::pair("--reuid=65533 --regid=65534", "belongs to another user (uid 65534)"),
        std::pair("--reuid=65534 --regid=65533", "runs with another group (gid 65534)")}) {
    const Finished ran = box_.shell(
        fmt::format("rm -rf out; setpriv {} --clear-groups ./leakloop run s.yaml --out out", ids));
    EXPECT_EQ(ran.code, 2);
    EXPECT_CONTAINS(ran.err, cause);
  }
  EXPECT_LACKS(box_.read("host.log"), "Full thread dump");
}

// This is what systemd's PrivateTmp does: the JVM keeps its pid and its user, and has its own /tmp.
TEST_F(Targets, AJvmWithAPrivateTmpIsMeasuredAndDumped) {
  REQUIRE_TOOL(box_.shell("unshare --mount true").code == 0, "the right to unshare");
  box_.write("service.sh", "mount -t tmpfs none /tmp\nexec " + Host{"static-field"}.command());
  const int pid = box_.start("exec unshare --mount sh service.sh", "host.log").pid();
  box_.await_text("host.log", "listening");

  const Ran ran = run_against(fmt::format("pid: {}", pid));
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "fixture.Holders.listeners");
  EXPECT_FALSE(fs::exists(fmt::format("/tmp/.java_pid{}", pid)));
  EXPECT_LACKS(box_.shell(fmt::format("ls /proc/{}/root/tmp", pid)).out, "leakloop");
}

// The JDK and the fixtures are mounted where user 65534 can read them; /tmp is the container's own.
class Containers : public Targets, public testing::WithParamInterface<int> {};

TEST_P(Containers, RootMeasuresAndDumpsAnotherUsersJvmInOne) {
  REQUIRE_TOOL(box_.shell("unshare --mount --pid --fork true").code == 0, "the right to unshare");
  REQUIRE_TOOL(!jdk_home(GetParam()).empty(), "a JDK");
  fs::permissions(box_ / ".", fs::perms::all);
  const bool is_conda = GetParam() == 8;
  box_.write("container.sh", fmt::format(R"(set -e
    mount -t tmpfs none /mnt; mkdir /mnt/jdk /mnt/app /mnt/box
    mount --bind {} /mnt/jdk; mount --bind {}/tests/fixtures /mnt/app; mount --bind . /mnt/box
    cd /mnt/box; mount -t tmpfs none /tmp
    CASE=static-field setpriv --reuid=65534 --regid=65534 --clear-groups {}/bin/java \
      -cp /mnt/app/host.jar fixture.Host /mnt/app/plugin.jar port)",
                                         jdk_home(GetParam()).string(), binary_dir().string(),
                                         is_conda ? "/mnt/jdk" : jdk_home(GetParam()).string()));
  box_.start("unshare --mount --pid --fork --mount-proc sh container.sh", "host.log");
  box_.await_text("host.log", "listening");
  const int pid = box_.jvms().at(0);

  const Ran ran = run_against(fmt::format("pid: {}", pid));
  ASSERT_EQ(ran.code, 1) << ran.log();
  EXPECT_EQ(ran.result.leaks.at(0).pins.at(0).suspect, "fixture.Holders.listeners");
  const fs::path dump = box_ / "out" / ran.result.targets.at(0).dumps.at(1).file;
  EXPECT_EQ(fs::status(dump).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_LACKS(box_.shell(fmt::format("ls /proc/{}/root/tmp", pid)).out, "leakloop");
}

INSTANTIATE_TEST_SUITE_P(Jdk, Containers, testing::Values(8, kSystemJdk));

}  // namespace
}  // namespace leakloop::test
