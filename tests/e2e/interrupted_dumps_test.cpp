// A signal in the middle of a dump leaves no file behind.

#include <algorithm>
#include <csignal>

#include <fmt/format.h>

#include "harness/os/processes.h"
#include "harness/os/waiting.h"
#include "support/text.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

// Its heap takes a while to dump. It runs out of memory once there is a file `exhaust`.
constexpr const char* kLargeHeap = R"(
public class Large {
  static Object[] chain;
  public static void main(String[] words) throws Exception {
    for (int count = 0; count < 6000000; count++) chain = new Object[] {chain};
    System.out.println("filled");
    while (!new java.io.File("exhaust").exists()) Thread.sleep(20);
    chain[0] = new Object[] {chain[0], new long[1 << 30]};
  }
})";

class InterruptedDumps : public testing::Test {
 protected:
  void SetUp() override {
    box_.write("Large.java", kLargeHeap);
    ASSERT_EQ(box_.shell("javac -J-XX:TieredStopAtLevel=1 --release 8 Large.java").code, 0);
  }

  static std::string java(int jdk) {
    return shell_quoted((jdk_home(jdk) / "bin/java").string()) + " -Xmx400m -XX:+UseSerialGC Large";
  }

  // Signals a run as soon as its JVM has opened a dump. The JVM is stopped meanwhile, so that it
  // cannot finish first.
  void interrupt_dump(const std::string& yaml, int signal) const {
    box_.write("s.yaml", yaml);
    Child run = box_.start("exec env --default-signal leakloop run s.yaml --out out", "run.log");
    std::optional<ProcessStatus> writer;
    const auto is_dump = [](const fs::path& file) { return contains(file.string(), ".part"); };
    const auto is_writing = [&] {
      for (const int pid : box_.jvms()) {
        if (std::ranges::any_of(open_files_of(pid), is_dump)) writer = status_of(pid);
      }
      return writer.has_value();
    };
    ASSERT_TRUE(wait_until(is_writing, 60)) << box_.read("run.log");
    const ProcessIdentity jvm = writer.value_or(ProcessStatus()).identity;
    send_signal(jvm, SIGSTOP);
    kill(run.pid(), signal);
    pause_for(1);
    send_signal(jvm, SIGCONT);
    EXPECT_EQ(Sandbox::await_exit(run), 130) << box_.read("run.log");
  }

  std::string leftovers() const { return box_.shell("ls -A out/dumps").out; }

  Sandbox box_;
};

TEST_F(InterruptedDumps, NothingStaysOnceAJvmThatLivesOnHasFinished) {
  for (const auto& [jdk, signal] :
       {std::pair(8, SIGINT), std::pair(21, SIGHUP), std::pair(25, SIGTERM)}) {
    REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
    const std::string log = fmt::format("{}.log", jdk);
    Child jvm = box_.start("exec " + java(jdk), log);
    box_.await_text(log, "filled");
    interrupt_dump(
        fmt::format("target: {{pid: {}}}\nloop: {{run: 'true'}}\ndump: {{every: 1}}", jvm.pid()),
        signal);
    // The JVM answers only after the dump.
    EXPECT_CONTAINS(box_.shell(fmt::format("jcmd {} VM.version", jvm.pid())).out, "JDK");
    EXPECT_EQ(leftovers(), "") << jdk;
    jvm.end();
    fs::remove_all(box_ / "out");
  }
}

TEST_F(InterruptedDumps, NothingStaysOfADumpOnOutOfMemory) {
  REQUIRE_TOOL(!jdk_home(25).empty(), "JDK 25");
  interrupt_dump(
      fmt::format("target:\n  launch: {}\n  ready: {{log: filled}}\n  max_metaspace: 64m\n"
                  "loop: {{run: touch exhaust; sleep 60}}",
                  java(25)),
      SIGTERM);
  EXPECT_EQ(leftovers(), "");
  EXPECT_TRUE(box_.jvms().empty());
}

}  // namespace
}  // namespace leakloop::test
