// The sizes that are worked out from a dump, against those that the JVM itself reports.

#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/regex.h"
#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

constexpr const char* kObjects = R"(
    class A { byte a; }
    class B extends A { byte b; }
    class C extends B { byte c; }
    class D extends A { long wide; short narrow; Object reference; }
    class E { long wide; Object reference; }
    class F extends E { int number; boolean flag; Object other; }
    shared = new Object[] {new A(), new B(), new C(), new D(), new E(), new F(), new A[3], new float[1], new double[1], new short[1]};)";

using Setting = std::pair<int, std::string>;
class Sizes : public testing::TestWithParam<Setting> {};

TEST_P(Sizes, AreThoseOfTheJvmsHistogram) {
  const auto& [jdk, flags] = GetParam();
  REQUIRE_TOOL(!jdk_home(jdk).empty(), fmt::format("JDK {}", jdk));
  const Sandbox box;
  const std::string jcmd =
      fmt::format("{}/bin/jcmd -J-XX:TieredStopAtLevel=1 $LEAKLOOP_PID", jdk_home(jdk).string());
  const std::string command = fmt::format(
      "test -e jvm.txt || {{ {0} GC.heap_dump $PWD/heap.hprof && {0} GC.class_histogram >jvm.txt; "
      "}}",
      jcmd);
  run_scenario(box, scenario_for(box, {.jdk = jdk, .flags = flags, .boot = kObjects}),
               "--set loop.iterations=5 --set " + shell_quoted("loop.after=" + command));

  std::map<std::string, int64_t> ours;
  const auto histogram = nlohmann::json::parse(
      box.shell("leakloop inspect heap.hprof histogram --shallow --json").out);
  for (const auto& row : histogram.at("histogram")) ours[row.at("name")] = row.at("shallow_bytes");
  const std::map<std::string, std::string> arrays{
      {"[F", "float[]"}, {"[D", "double[]"}, {"[S", "short[]"}, {"[LBoot$1A;", "Boot$1A[]"}};
  const std::string jvm = box.read("jvm.txt");
  int compared = 0;
  for (const std::string_view line : lines_of(jvm)) {
    int64_t bytes = 0;
    std::string name;
    if (!partial_match(line, R"(\d+: +\d+ +(\d+) +(Boot\$1\w|\[[FDS]|\[LBoot\S+))", &bytes, &name))
      continue;
    EXPECT_EQ(ours[arrays.contains(name) ? arrays.at(name) : name], bytes) << name;
    ++compared;
  }
  EXPECT_EQ(compared, 10);
}

INSTANTIATE_TEST_SUITE_P(Usual, Sizes,
                         testing::Values(Setting{8, ""}, Setting{8, "-XX:-UseCompressedOops"},
                                         Setting{8, "-XX:ObjectAlignmentInBytes=16"},
                                         Setting{11, ""}, Setting{11, "-XX:-UseCompressedOops"},
                                         Setting{11, "-XX:ObjectAlignmentInBytes=16"},
                                         Setting{17, "-XX:ObjectAlignmentInBytes=16"},
                                         Setting{25, "-XX:+UseCompactObjectHeaders"}),
                         [](const auto& each) {
                           return identifier(
                               fmt::format("jdk{}{}", each.param.first, each.param.second));
                         });

}  // namespace
}  // namespace leakloop::test
