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

TEST(GradleCalls, FunctionsAndAliasesRunAsWritten) {
  const Sandbox box;
  for (const char* name : {"bin/gradle", "gradlew", "other"}) {
    fs::permissions(
        box.write(name, "#!/bin/sh\necho \"${0##*/} $*,$LEAKLOOP_ITERATION$LEAKLOOP_PID\""),
        fs::perms::owner_all);
  }
  box.write("function.sh", "gradle() { ./other \"$@\"; }");
  box.write("alias.sh", "alias gradle='./gradlew -q'");
  box.write("nothing.sh", "");
  for (const auto& [command, output] : std::vector<std::pair<std::string, std::string>>{
           {"gradle() { ./other; ./gradlew $LEAKLOOP_ITERATION $1; }; gradle a",
            "other ,79\ngradlew 7 a,\n"},
           {"gradle() { command gradle -q \"$@\"; }\n'gradle' a", "gradle -q a,\n"},
           {"gradlew () { cd bin; last=$1; }; gradlew a; echo ${PWD##*/} $last", "bin a\n"},
           {"gradle() { return 3; }; gradle || echo $?", "3\n"},
           {"timeout() { ./other $2; }; timeout 5 gradle", "other gradle,79\n"},
           {"alias gradle='A=1 gradle -Pn=$LEAKLOOP_ITERATION'\ngradle a", "gradle -Pn=7 a,\n"},
           {"alias gradlew=./other\ngradlew a", "other a,79\n"},
           {". ./function.sh; gradle a", "other a,79\n"},
           {". ./alias.sh\ngradle a; ./other", "gradlew -q a,\nother ,79\n"},
           {". ./nothing.sh; gradle $LEAKLOOP_PID; exec gradle b", "gradle 9,\ngradle b,\n"},
           {"command -v gradlew || echo none", "none\n"}}) {
    const Finished ran =
        box.shell("export PATH=$PWD/bin:$PATH LEAKLOOP_ITERATION=7 LEAKLOOP_PID=9\n" +
                  gradle::with_steady_environment(command));
    EXPECT_EQ(ran.out + ran.err, output) << command;
  }
}

}  // namespace
}  // namespace leakloop::test
