#include "harness/scenario/scenario.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/scenario/known_leaks.h"
#include "harness/scenario/units.h"
#include "harness/target/locator.h"
#include "harness/workload/programs.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

const std::string kMinimal = "target:\n  pid: 7\nloop:\n  run: make\n";

class Scenarios : public testing::Test {
 protected:
  Scenario load(const std::string& text, const std::vector<std::string>& set = {}) {
    return load_scenario(box_.write("s.yaml", text), set);
  }
  std::string error_in(const std::string& text, const std::vector<std::string>& set = {}) {
    return error_of([&] { load(text, set); });
  }

  Sandbox box_;
};

TEST_F(Scenarios, HaveTheDocumentedDefaults) {
  const Scenario scenario = load(kMinimal);
  EXPECT_EQ(scenario.name, "s");
  EXPECT_EQ(scenario.dir / "", box_ / "");
  EXPECT_EQ(scenario.policy.iterations, 30);
  EXPECT_EQ(scenario.policy.warmup, 3);
  EXPECT_EQ(scenario.policy.settle, 5);
  EXPECT_EQ(scenario.policy.confirm, 90);
  EXPECT_EQ(scenario.policy.max_held, 25);
  EXPECT_EQ(scenario.timeout, 1800);
  EXPECT_EQ(scenario.dumps_kept, 2);
}

TEST_F(Scenarios, ALongSettleStillKeepsSlowLoadersFromAConviction) {
  EXPECT_EQ(load(kMinimal + "  settle: 5m").policy.confirm, 300);
  EXPECT_EQ(load(kMinimal + "  settle: 5m\n  confirm: 0").policy.confirm, 0);
}

TEST_F(Scenarios, KeepValuesAsTheyAreTyped) {
  const Scenario scenario =
      load(kMinimal + "env: {A: 1.10, B: no, C: 010, D: }\nmatrix: {X: [1, 2], Y: [a, b, c]}");
  EXPECT_EQ(scenario.env, (Environment{{"A", "1.10"}, {"B", "no"}, {"C", "010"}, {"D", ""}}));
  ASSERT_EQ(cells_of(scenario).size(), 6U);
  EXPECT_EQ(cells_of(scenario)[1], (Environment{{"X", "1"}, {"Y", "b"}}));
}

TEST_F(Scenarios, ReadTheSameAsWindowsSavesThem) {
  const std::string text = kMinimal + "setup: |\n  one\n  two\n";
  const std::string windows = "\xEF\xBB\xBF" + boost::replace_all_copy(text, "\n", "\r\n");
  EXPECT_EQ(load(windows).text, load(text).text);
  EXPECT_EQ(load(boost::replace_all_copy(text, "\n", "\r")).text, load(text).text);
  EXPECT_EQ(load(windows).setup, "one\ntwo\n");
}

TEST_F(Scenarios, ErrorsNameTheFileTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"  iteratons: 5", "s.yaml:5: loop.iteratons: unknown key; did you mean \"iterations\""},
      {"  iterations: many", "s.yaml:5: loop.iterations: \"many\" is no whole number"},
      {"  iterations: 0", "must be at least 1"},
      {"  iterations: [1]", "expected one value, but found a list"},
      {"  settle: 5 parsecs", "s.yaml:5: loop.settle: \"5 parsecs\" is no duration"},
      {"assert: {threads: {per_iteration: '0,5'}}",
       "s.yaml:5: assert.threads.per_iteration: expected a number such as 1 or 0.5"},
      {"  run: again", "s.yaml:5: loop.run: this key is given twice"},
      {"  stop_on_leak: maybe", "expected true or false"},
      {"  max_failures: 2", "needs \"on_failure: continue\""},
      {"  before: {edit: a.txt}", "needs an \"append\" text with {n}"},
      {"  before: {send: x}", "s.yaml:5: loop.before.send: needs a target with \"launch\""},
      {"  before: {send: x, edit: a.java}", "give exactly one"},
      {"  before: {send: \"a\\nb\"}", "must be one line"},
      {"  before:\n    echo a: b", "quote text that holds"},
      {"  until: {log: done}", "s.yaml:5: loop.until.log: needs \"launch\""},
      {"  until: {port: 80, fail_on: x}", "loop.until.fail_on: needs \"launch\""},
      {"\twarmup: 1", "spaces, not tabs"},
      {"dump: {when: alwys}", "did you mean \"always\""},
      {"name:\u00A0x\nsetup: y", "non-breaking space"},
      {"asert: {}", "did you mean \"assert\""},
      {"dir: missing", "there is no folder"},
      {"setup: \u201Cmake\u201D", "typographic quote"},
      {"---\nname: second", "a second YAML document"},
      {"assert: {loaders: {mode: strict}}\ndump: {when: never}", "cannot be never"},
  };
  for (const auto& [addition, error] : cases) EXPECT_CONTAINS(error_in(kMinimal + addition), error);
  EXPECT_CONTAINS(error_in(""), "is empty");
  EXPECT_CONTAINS(error_in("loop: {run: x}"), "\"target\" is missing");
}

TEST_F(Scenarios, TargetsAreChecked) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"{pid: 1, match: x}", "give exactly one"},
      {"{name: x}", "needs exactly one of launch"},
      {"{match: '('}", "no valid regular expression"},
      {"{pid: 1, max_metaspace: 1g}", "works only with"},
      {"{launch: x, max_metaspace: 256}", "is its unit missing"},
      {"{launch: x, ready: {http: 'https://x'}}", "no URL like"},
      {"{launch: x, ready: {port: 70000}}", "at most 65535"},
      {"{reload: a.jar}", "loop.run: cannot go with target.reload"},
      {"{reload: {shared: a.jar}}", "needs jars, or a driver"},
      {"[{reload: a.jar}, {pid: 1}]", "must be the only one"},
      {"{repeat: {driver: Use}}", "loop.run: cannot go with target.repeat"},
      {"{repeat: a.jar}", "needs a driver"},
      {"{repeat: {jars: a.jar}}", "driver"},
      {"{repeat: {driver: Use, calls: 0}}", "must be at least 1"},
      {"{repeat: {driver: Use, shared: a.jar}}", "shared"},
      {"[{repeat: {driver: Use}}, {pid: 1}]", "\"repeat\" must be the only one"},
      {"{daemon: gradel}", "did you mean \"gradle\""},
      {"[{name: a, pid: 1}, {name: a, pid: 2}]", "same name"},
  };
  for (const auto& [target, error] : cases) {
    EXPECT_CONTAINS(error_in("loop: {run: x}\ntarget: " + target), error);
  }
}

TEST_F(Scenarios, SetOverridesAKeyAndIsKeptInTheStoredCopy) {
  const Scenario scenario = load(kMinimal + "  iterations: 5",
                                 {"loop.duration=1h", "env.A=b c", "assert.loaders.ignore=[x, y]"});
  const Scenario stored = load_scenario(box_.write("elsewhere/copy.yaml", scenario.text), {});
  for (const Scenario& each : {scenario, stored}) {
    EXPECT_EQ(each.policy.duration, 3600);
    EXPECT_GT(each.policy.iterations, 1'000'000);
    EXPECT_EQ(each.env.at("A"), "b c");
    EXPECT_EQ(each.policy.ignore.size(), 2U);
    EXPECT_EQ(each.dir / "", box_ / "");
    EXPECT_EQ(each.name, "s");
  }
  EXPECT_CONTAINS(error_in(kMinimal, {"loop.warmpu=1"}),
                  "--set loop.warmpu: loop.warmpu: unknown key");
  EXPECT_CONTAINS(error_in(kMinimal, {"lop.warmup=1"}), "--set lop.warmup: lop: unknown key");
  EXPECT_CONTAINS(error_in(kMinimal, {"loop"}), "expected KEY=VALUE");
  EXPECT_CONTAINS(error_in(kMinimal, {"loop.run.x=1"}), "no keys");
}

TEST_F(Scenarios, ACommandLineIsNeverReadByTheShell) {
  EXPECT_EQ(scenario_for_command({"./gradlew", "-Pa=b c", "$(x)'"}, {}).run.at(0).text,
            R"(./gradlew '-Pa=b c' '$(x)'\''')");
}

TEST_F(Scenarios, ALibraryGivesItsRunItsName) {
  for (const char* jar : {"com.acme:shop:1.0", "lib/shop.jar", "../shop/", "shop"})
    EXPECT_EQ(scenario_for_library({.jars = {jar}}, {}).name, "shop") << jar;
}

TEST_F(Scenarios, SayWhichProgramsAreMissing) {
  const auto gaps_in = [&](const std::string& command) {
    Scenario scenario = load(kMinimal);
    scenario.run = {{.text = command}};
    return fmt::to_string(fmt::join(missing_programs(scenario), " "));
  };
  box_.write("plain.sh", "");
  EXPECT_EQ(
      gaps_in("A=1 no-such-tool x | sort && ./gone.sh; ./plain.sh"),
      "loop.run starts no-such-tool, which is not on the PATH. loop.run starts ./gone.sh, which "
      "does not exist. loop.run starts ./plain.sh, which is not executable.");
  for (const char* fine :
       {"for a in b c; do echo $a; done", "cd sub && ./build.sh", "\"$TOOL\" x", "f() { true; }; f",
        "case $A in one) sort ;; two|three) : ;; esac", "PATH=/opt/bin:$PATH tool",
        "cat <<END\nno command\nEND", "if [ -f x ]; then exit 1; fi"}) {
    EXPECT_EQ(gaps_in(fine), "") << fine;
  }
}

TEST_F(Scenarios, DaemonFlagsAreAddedToTheProjectsOwn) {
  box_.write("gradle.properties",
             "# org.gradle.jvmargs=no \\\norg.gradle.jvmargs = -Xmx2g \\\r\n  -XX\\:+X\r\n");
  Environment env{{"GRADLE_USER_HOME", box_ / "home"}, {"GRADLE_OPTS", "-Xmx64m"}};
  add_daemon_options(load("target: {daemon: gradle}\nloop: {run: x}"), "/out", env);
  EXPECT_EQ(std::exchange(env["GRADLE_OPTS"], "-Xmx64m"), "-Xmx64m -Dorg.gradle.daemon=true");
  add_daemon_options(load("target: {daemon: gradle, max_metaspace: 1m}\nloop: {run: x}"), "/out",
                     env);
  EXPECT_CONTAINS(
      env["GRADLE_OPTS"],
      "-Xmx64m -Dorg.gradle.daemon=true -Dorg.gradle.daemon.registry.base=/out/daemons/gradle");
  EXPECT_CONTAINS(env["GRADLE_OPTS"],
                  "'-Dorg.gradle.jvmargs=-Xmx2g -XX:+X -XX:MaxMetaspaceSize=1024k'");
}

TEST_F(Scenarios, DaemonFlagsAreLookedForAsGradleDoes) {
  const auto options_for = [&](const std::string& given) {
    Environment env{{"GRADLE_USER_HOME", box_ / "none"}, {"GRADLE_OPTS", given}};
    add_daemon_options(load("target: {daemon: gradle, jvm_args: -X}\nloop: {run: x}"), "/out", env);
    return env["GRADLE_OPTS"];
  };
  box_.write("home/gradle.properties", "org.gradle.jvmargs=-Xmx3g");
  EXPECT_CONTAINS(options_for("-Dgradle.user.home=home"), "jvmargs=-Xmx3g -X'");
  EXPECT_CONTAINS(options_for("-Dorg.gradle.jvmargs=-A -Dorg.gradle.jvmargs=-B"), "jvmargs=-B -X'");
  EXPECT_LACKS(options_for(""), "-Xms");  // It would clash with a small -Xmx.
}

TEST_F(Scenarios, KnownLeaksNeedAReasonAndKeepTheirComments) {
  const fs::path file =
      box_.write("known.yaml", "# mine\n- {fingerprint: 'v1:0000000000000001', reason: old}");
  const RunResult run{
      .leaks = {{.pins = {{.suspect = "a: \"b\n", .fingerprint = "v1:0000000000000002"}}}}};
  EXPECT_EQ(accept_leaks(file, {{&run}}, "new").added, 1);
  EXPECT_EQ(accept_leaks(file, {{&run}}, "again").added, 0);
  EXPECT_EQ(read_known_leaks(file),
            (Environment{{"v1:0000000000000001", "old"}, {"v1:0000000000000002", "new"}}));
  EXPECT_CONTAINS(box_.read("known.yaml"), "# mine");
  box_.write("known.yaml", "\n- fingerprint: v1:0000000000000001");
  EXPECT_CONTAINS(error_in(kMinimal + "assert: {known: known.yaml}"), "known.yaml:2: ");
}

TEST(Units, AreTakenAsPeopleTypeThem) {
  for (const char* text :
       {"90s", "90", "1.5m", "1m30s", "1 min 30 sec", "90 Seconds", "90000ms", "90\u00A0s"}) {
    EXPECT_EQ(parse_seconds(text), 90) << text;
  }
  for (const char* text : {"256m", "256M", "256 MiB", "256MB", "0.25g", "262144k", "268435456"}) {
    EXPECT_EQ(parse_bytes(text), 256 << 20) << text;
  }
  for (const char* text : {"10000", "10_000", "10,000"})
    EXPECT_EQ(parse_count(text), 10000) << text;
  for (const char* text : {"", "-1", "1,5", "1h30", "s", "1e99", "999999999999999999999"}) {
    EXPECT_ANY_THROW(parse_seconds(text)) << text;
    EXPECT_ANY_THROW(parse_bytes(text)) << text;
    EXPECT_ANY_THROW(parse_count(text)) << text;
  }
}

}  // namespace
}  // namespace leakloop::test
