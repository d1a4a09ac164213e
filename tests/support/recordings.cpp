#include "tests/support/recordings.h"

#include <fmt/format.h>

#include "support/regex.h"
#include "tests/support/fake_jvm.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

using enum Verdict;

std::string in_task(const std::string& code) {
  return fmt::format("tasks.register('tool') {{ doLast {{ {} }} }}\nassemble.dependsOn 'tool'",
                     code);
}

// Groovy's dynamic calls put the loader into a soft cache.
std::string through_groovy(bool cleans_up, int weight) {
  return in_task(
      fmt::format("def loader = com.acme.Cases.toolLoader({}); "
                  "loader.loadClass('com.acme.Tool').run({}); loader.close()",
                  weight, cleans_up));
}

// Those of the plan, and one after it.
constexpr size_t kMostDumpsForObjects = 5;

bool has_counted_objects(const RunResult& run) {
  return partial_match(run.reason, "No holder of other objects");
}

}  // namespace

std::vector<Recording> gradle_recordings() {
  const std::string script = "plain.yaml --set loop.before.edit=build.gradle";
  const std::string logic =
      "plain.yaml --set loop.before.edit=buildSrc/src/main/java/com/acme/Tool.java";
  const std::string no_soft = " --set target.jvm_args=-XX:SoftRefLRUPolicyMSPerMB=0";
  const std::string capped = "plain.yaml --set target.max_metaspace=128m";
  return {
      {"gradle-healthy", kPass, "", "plain.yaml"},
      {"gradle-healthy-jdk17", kPass, "", "plain.yaml", "", 17},
      {"gradle-healthy-jdk8", kPass, "", "plain.yaml", "", 8},
      {"gradle-script-edit", kPass, "soft-only", script},
      {"gradle-script-edit-small-heap", kPass, "soft-only",
       script + " --set target.jvm_args=-Xmx192m"},
      {"gradle-script-edit-softref0", kPass, "", script + no_soft},
      {"gradle-buildsrc-edit", kPass, "soft-only", logic},
      {"gradle-buildsrc-edit-softref0", kPass, "", logic + no_soft},
      {"gradle-kts-edit", kPass, "soft-only", "plain.yaml --set loop.before.edit=build.gradle.kts"},
      {"gradle-buildsrc-edit-leak", kLeak, "shutdown-hook", logic, "com.acme.Cases.addHook()"},
      {"gradle-leak", kLeak, "thread-local", "leak.yaml"},
      {"gradle-fixed", kPass, "", "fixed.yaml"},
      {"gradle-leak-static", kLeak, "shutdown-hook", "plain.yaml",
       "com.acme.Cases.hookFromFreshLoader(0)"},
      {"gradle-task-threadlocal", kPass, "bounded|slow-release", "plain.yaml",
       in_task("com.acme.Cases.threadLocalFromFreshLoader()")},
      {"gradle-groovy-threadlocal", kPass, "soft-only", "plain.yaml", through_groovy(false, 0)},
      {"gradle-groovy-fixed", kPass, "soft-only", "plain.yaml", through_groovy(true, 0)},
      {"gradle-class-leak", kPass, "class-growth", "plain.yaml",
       "com.acme.Cases.growLastingLoader()"},
      {"gradle-leak-small-metaspace", kLeak, "shutdown-hook", capped,
       "com.acme.Cases.hookFromFreshLoader(4000)"},
      {"gradle-groovy-fixed-small-metaspace", kInconclusive, "soft-only", capped,
       through_groovy(true, 4000)},
  };
}

std::vector<Recording> tomcat_recordings() {
  return {
      {"tomcat-healthy", kPass, "", "fixed.yaml"},
      {"tomcat-healthy-jsp-jdk17", kPass, "", "fixed.yaml --set env.CASE=jsp", "", 17},
      {"tomcat-healthy-concurrent-gc", kPass, "",
       "fixed.yaml --set target.jvm_args=-XX:+ExplicitGCInvokesConcurrent"},
      {"tomcat-leak", kLeak, "running-thread", "leak.yaml"},
      {"tomcat-leak-every-5th", kLeak, "shutdown-hook", "fixed.yaml --set env.CASE=every-5th"},
      {"tomcat-threadlocal", kPass, "bounded|slow-release",
       "fixed.yaml --set env.CASE=threadlocal"},
      {"tomcat-pinned-once", kPass, "bounded", "fixed.yaml --set env.CASE=pinned-once"},
  };
}

void expect_as_recorded(const Recording& recording, const RunResult& run, size_t dumps) {
  ASSERT_EQ(name_of(run.verdict), name_of(recording.verdict)) << run.reason;
  // A real host keeps a little for each build, and may get notes on that.
  std::vector<Note> notes = run.notes;
  std::erase_if(notes,
                [](const Note& note) { return !note.pins.empty() && note.pins.front().pile; });
  const std::string kinds = note_kinds({.notes = notes});
  if (recording.verdict == kLeak) {
    EXPECT_EQ(name_of(run.leaks.at(0).pins.at(0).cause), recording.sign);
  } else if (recording.sign.empty()) {
    EXPECT_EQ(kinds, "");
    EXPECT_LE(dumps, has_counted_objects(run) ? kMostDumpsForObjects : 0);
  } else {
    EXPECT_TRUE(partial_match(kinds, recording.sign)) << kinds;
  }
}

}  // namespace leakloop::test
