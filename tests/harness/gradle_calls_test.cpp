#include <boost/algorithm/string/replace.hpp>

#include "harness/gradle/gradle.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

// In each, "@" stands where the variables must be taken away.
TEST(GradleCalls, OnlyAGradleThatIsStartedDirectlyLosesTheVariables) {
  for (const std::string marked : {
           "@gradle assemble",
           "@./gradlew assemble -Pn=$LEAKLOOP_ITERATION 2>&1 | tee log",
           "./prepare.sh && @'./gradlew' build; cd app; @\"$HOME/my tools/gradle\" help",
           "JAVA_HOME=$(pick jdk) exec @timeout 60 sh gradlew \\\n  build",
           "if true; then\n  # it's gradle\n  @gradle a\nfi; (cd x && @../gradlew b)",
           "./build.sh gradle",
           "echo 'a; gradle b' \"c && gradle d\"",
           "rm -rf .gradle; ./upgradle x",
           "case $TOOL in\n gradle) @gradle x;; gradlew|y) z;; esac",
           "cat <<END\ngradle x\nEND",
           "echo \xFF; @gradle 'unfinished; gradle x",
       }) {
    using boost::algorithm::replace_all_copy;
    EXPECT_EQ(gradle::with_steady_environment(replace_all_copy(marked, "@", "")),
              replace_all_copy(marked, "@", "env -u LEAKLOOP_ITERATION -u LEAKLOOP_PID "));
  }
}

TEST(GradleCalls, TheShellAndOtherProgramsStillSeeTheVariables) {
  const Sandbox box;
  for (const char* name : {"gradlew", "other"}) {
    fs::permissions(box.write(name, "#!/bin/sh\necho \"$1,$LEAKLOOP_ITERATION\""),
                    fs::perms::owner_all);
  }
  const std::string command =
      gradle::with_steady_environment("./gradlew $LEAKLOOP_ITERATION; ./other");
  EXPECT_EQ(box.shell("export LEAKLOOP_ITERATION=7; " + command).out, "7,\n,7\n");
}

}  // namespace
}  // namespace leakloop::test
