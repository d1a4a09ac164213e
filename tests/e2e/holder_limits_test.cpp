// The holders are in tests/fixtures/limits, and each says there which limit must be read for it.
// One JVM fills them all and dumps its heap.

#include <fmt/format.h>

#include "analyzers/loaders/examine.h"
#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

// In the notation of the fixtures: "size 30", "time 120 of 400", "emptied a.B.close".
std::string notation_of(const Limit& limit) {
  const auto number = [](const char* before, const auto& value) {
    return value ? fmt::format("{}{:.0f}", before, static_cast<double>(*value)) : "";
  };
  switch (limit.kind) {
    case Limit::Kind::kSize:
      return "size" + number(" ", limit.entries);
    case Limit::Kind::kTime:
      return "time" + number(" ", limit.seconds) + number(" of ", limit.entries);
    case Limit::Kind::kEmptiedElsewhere:
      return limit.method.empty() ? "emptied" : "emptied " + limit.method;
    case Limit::Kind::kKeyed:
      return "keyed";
    case Limit::Kind::kNeverEmptied:
      return "never";
    case Limit::Kind::kOwned:
    case Limit::Kind::kUnknown:
      break;
  }
  return "unknown";
}

bool goes_through(const Pin& pin, const std::string& holder) {
  const auto is_its = [&](const std::string& field) {
    return field.starts_with(holder + ".") || field.starts_with(holder + "$");
  };
  return is_its(pin.suspect) ||
         std::ranges::any_of(pin.path, [&](const PathStep& step) { return is_its(step.via); });
}

// `line` has a holder's class, its limit and its size. A method is given by the end of its name.
void expect_limit(std::string_view line, const std::vector<Pin>& pins) {
  const size_t first_tab = line.find('\t');
  const size_t last_tab = line.rfind('\t');
  const std::string holder(line.substr(0, first_tab));
  const std::string expected(line.substr(first_tab + 1, last_tab - first_tab - 1));
  const int size = std::stoi(std::string(line.substr(last_tab + 1)));
  int found = 0;
  for (const Pin& pin : pins) {
    if (!goes_through(pin, holder)) continue;
    ++found;
    std::string read = notation_of(pin.limit);
    const std::string method = expected.substr(expected.find(' ') + 1);
    if (pin.limit.method.ends_with("." + method)) read = "emptied " + method;
    EXPECT_EQ(read, expected) << holder;
    EXPECT_TRUE(size < 0 || pin.limit.size == size) << holder << " has " << pin.limit.size;
  }
  EXPECT_GT(found, 0) << holder << " has no pin";
}

// Compiles the holders with the JDK's own javac, and fills them. Returns what they expect.
std::string dump_holders(const Sandbox& box, int jdk, const std::string& outer_classes,
                         const std::string& jars) {
  const Finished ran = box.shell(fmt::format(
      "mkdir host plugin && for each in Main {2}; do echo {1}/limits/$each.java; done > sources && "
      "{0}/javac -nowarn -d plugin {1}/plugin/Thing.java && "
      "{0}/javac -nowarn -proc:none -d host -sourcepath {1} -cp host{3} @sources && "
      "{0}/java -Xmx128m -XX:SoftRefLRUPolicyMSPerMB=1000000 -cp host{3} "
      "limits.Main plugin holders.hprof {2}",
      shell_quoted((jdk_home(jdk) / "bin").string()),
      shell_quoted((source_dir() / "tests/fixtures/limits").string()), outer_classes, jars));
  EXPECT_EQ(ran.code, 0) << ran.err;
  return ran.out;
}

std::vector<Pin> pins_of_holders(const Sandbox& box) {
  const auto dump = heap::Dump::open(box / "holders.hprof");
  const heap::Graph graph(*dump);
  heap::Roots roots(graph);
  const loaders::Families families(graph, /*pool_strays=*/false);
  std::vector<Pin> pins;
  for (const Family& family : loaders::examine_for_browsing(graph, roots, families, {}).families) {
    for (const Holding& holding : family.holdings) pins.push_back(holding.pin);
    pins.insert(pins.end(), family.soft_holders.begin(), family.soft_holders.end());
  }
  return pins;
}

void expect_limits(const Sandbox& box, int jdk, const std::string& outer_classes,
                   const std::string& jars = "") {
  const std::string expectations = dump_holders(box, jdk, outer_classes, jars);
  ASSERT_FALSE(expectations.empty());
  const std::vector<Pin> pins = pins_of_holders(box);
  for (const std::string_view line : lines_of(expectations)) expect_limit(line, pins);
}

const std::string kJdkHolders = "Sizes NearMisses Expiries Removers";

TEST(HolderLimits, AreReadFromTheDumpAndTheClassFiles) {
  const Sandbox box;
  expect_limits(box, kSystemJdk, kJdkHolders + " Delays");

  // Without class files, only what the dump itself says is left.
  fs::remove_all(box / "host");
  for (const Pin& pin : pins_of_holders(box)) {
    const bool is_in_dump = contains(pin.suspect, "Sizes$ArrayQueue") ||
                            contains(pin.suspect, "Sizes$Linked") ||
                            contains(pin.suspect, "Sizes$PerThread");
    EXPECT_EQ(pin.limit.kind, is_in_dump ? Limit::Kind::kSize : Limit::Kind::kUnknown)
        << pin.suspect;
  }
}

TEST(HolderLimits, TellTasksThatEndFromThoseThatGoOn) {
  expect_limits(Sandbox(), kSystemJdk, "Tasks");
}

TEST(HolderLimits, AreReadForSoftHolders) { expect_limits(Sandbox(), kSystemJdk, "Softs"); }

TEST(SlowHolderLimits, AreReadOnJdk8) {
  REQUIRE_TOOL(!jdk_home(8).empty(), "JDK 8");
  expect_limits(Sandbox(), 8, kJdkHolders);
}

TEST(SlowHolderLimits, AreReadOnJdk25) {
  REQUIRE_TOOL(!jdk_home(25).empty(), "JDK 25");
  expect_limits(Sandbox(), 25, kJdkHolders + " Delays");
}

void expect_limits_of_libraries(std::initializer_list<const char*> artifacts) {
  const Sandbox box;
  std::string jars;
  for (const char* artifact : artifacts) jars += ":" + shell_quoted(fetch_jar(box, artifact));
  expect_limits(box, kSystemJdk, "Guavas Caffeines Springs", jars);
}

TEST(SlowHolderLimits, AreReadFromOldLibraries) {
  REQUIRE_TOOL(has_maven(), "Maven");
  expect_limits_of_libraries({"com.google.guava:guava:18.0",
                              "com.github.ben-manes.caffeine:caffeine:2.3.5",
                              "org.springframework:spring-core:5.3.39"});
}

// A new package of the same length keeps the class files valid.
TEST(SlowHolderLimits, AreReadFromShadedGuava) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const Sandbox box;
  const std::string jar = shell_quoted(fetch_jar(box, "com.google.guava:guava:25.1-jre"));
  const std::string expectations = dump_holders(box, kSystemJdk, "Guavas", ":" + jar);
  const Finished ran = box.shell(fmt::format(
      "rm holders.hprof && (cd host && {0}/jar xf {1} && mv com/google/common com/google/shaded && "
      "find . -name '*.class' -exec env LC_ALL=C sed -i 's,google/common,google/shaded,g' {{}} +) "
      "&& "
      "{0}/java -cp host limits.Main plugin holders.hprof Guavas",
      shell_quoted((jdk_home(kSystemJdk) / "bin").string()), jar));
  ASSERT_EQ(ran.code, 0) << ran.err;
  const std::vector<Pin> pins = pins_of_holders(box);
  for (const std::string_view line : lines_of(expectations)) expect_limit(line, pins);
}

TEST(SlowHolderLimits, AreReadFromNewLibraries) {
  REQUIRE_TOOL(has_maven(), "Maven");
  expect_limits_of_libraries(
      {"com.google.guava:guava:33.4.8-jre", "com.google.guava:failureaccess:1.0.3",
       "com.github.ben-manes.caffeine:caffeine:3.2.2", "org.springframework:spring-core:6.2.10"});
}

}  // namespace
}  // namespace leakloop::test
