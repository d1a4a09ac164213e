// The Java library of harness/junit/assertions, as a project outside the checkout uses it.

#include <fmt/format.h>

#include "support/regex.h"
#include "tests/support/driver.h"
#include "tests/support/suite.h"

namespace leakloop::test {
namespace {

constexpr const char* kBus = R"(
public static final List<Object> listeners = new ArrayList<>();
public static java.lang.ref.SoftReference<Object> cached;
public static void subscribe(Object listener) {
  listeners.add(listener);
}
public static class Cart {}
public static class Plugin implements Runnable {
  public void run() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::toString));
  }
}
public static class TidyPlugin implements Runnable {
  public void run() {}
})";

std::string library_version() {
  return fs::directory_iterator(binary_dir() / "maven/leakloop/leakloop-assertions")
      ->path()
      .filename();
}

std::string library_jar() {
  return binary_dir() /
         fmt::format("maven/leakloop/leakloop-assertions/{0}/leakloop-assertions-{0}.jar",
                     library_version());
}

class Assertions : public testing::TestWithParam<int> {
 protected:
  // Runs the statements as a program, which prints "passed" or what was thrown.
  std::string outcome_of(const std::string& statements, const std::string& flags = "") const {
    box_.write("Shop.java", fmt::format(R"(import java.util.*;
import static leakloop.Leaks.*;
public class Shop {{ {}
public static void main(String[] arguments) {{
try {{
{}
System.out.println("passed");
}} catch (Throwable thrown) {{ System.out.println(thrown); }}
}} }})",
                                        kBus, statements));
    const Finished ran =
        box_.shell(fmt::format("{0}/bin/javac -cp {1} -d classes Shop.java && "
                               "{0}/bin/java -Xmx128m -XX:+ExitOnOutOfMemoryError "
                               "-Djava.io.tmpdir=$PWD {2} -cp {1}:classes Shop",
                               jdk_home(GetParam()).string(), library_jar(), flags));
    return ran.out + ran.err;
  }

  void SetUp() override {
    REQUIRE_TOOL(!jdk_home(GetParam()).empty(), "the JDK");
    fs::create_directory(box_ / "classes");
  }

  Sandbox box_;
};

constexpr const char* kKeepsCart =
    "assertCollectable(() -> { Cart cart = new Cart(); subscribe(cart); return cart; });";

TEST_P(Assertions, PassWhatIsFreeOrOnlySoftlyHeld) {
  EXPECT_EQ(outcome_of("assertCollectable(Cart::new);\n"
                       "assertCollectable(() -> { Cart cart = new Cart(); "
                       "cached = new java.lang.ref.SoftReference<>(cart); return cart; });\n"
                       "assertUnloadable(TidyPlugin.class);",
                       "-XX:+DisableExplicitGC -Dleakloop.program=none"),
            "passed\n");
}

TEST_P(Assertions, NameTheLineThatKeepsAnObjectOrALoader) {
  const std::string of_object = outcome_of(kKeepsCart);
  EXPECT_CONTAINS(of_object, "AssertionError: The object cannot be collected.");
  EXPECT_CONTAINS(of_object, "Shop.listeners keeps the Shop$Cart.");
  EXPECT_CONTAINS(of_object, " at Shop.java:");
  const std::string of_loader = outcome_of("assertUnloadable(Plugin.class);");
  EXPECT_CONTAINS(of_loader, "Shop$Plugin cannot be unloaded.");
  EXPECT_CONTAINS(of_loader, "addShutdownHook(new Thread(");
  EXPECT_EQ(box_.shell("ls -d leakloop-*").out, "");
}

TEST_P(Assertions, KeepADumpOrSkipWhereTheyCannotTell) {
  std::string command;
  ASSERT_TRUE(partial_match(outcome_of(kKeepsCart, "-Dleakloop.program=none"),
                            "(leakloop analyze .*)", &command));
  EXPECT_CONTAINS(box_.shell(command).out, "Shop.listeners keeps the Shop$Cart.");
  EXPECT_CONTAINS(outcome_of("assertUnloadable(TidyPlugin.class);", "-Xnoclassgc"),
                  "cannot be judged here: this JVM does not unload classes");
}

TEST_P(Assertions, TellCallsThatLeaveSomethingFromThoseThatDoNot) {
  const std::string leaky = outcome_of("assertLeavesNothingBehind(() -> subscribe(new Cart()));");
  EXPECT_CONTAINS(leaky, "AssertionError: The code leaves something behind.");
  EXPECT_CONTAINS(leaky, "Shop.listeners keeps ever more Shop$Cart.");
  EXPECT_EQ(
      outcome_of("assertLeavesNothingBehind(() -> { subscribe(new Cart()); listeners.clear(); });"),
      "passed\n");
}

INSTANTIATE_TEST_SUITE_P(Usual, Assertions, testing::Values(kUsualJdk));
INSTANTIATE_TEST_SUITE_P(Slow, Assertions, testing::Values(8, 25));

class SlowAssertions : public testing::TestWithParam<Framework> {};

TEST_P(SlowAssertions, FailAndSkipInAProjectThatTakesThemFromARepository) {
  REQUIRE_TOOL(has_maven() && !jdk_home(kUsualJdk).empty(), "Maven");
  const Sandbox box;
  write_project(
      box, {.framework = GetParam(),
            .shop = kBus,
            .tests = {"leakloop.Leaks.assertCollectable(() -> { Object cart = new Shop.Cart();\n"
                      "Shop.subscribe(cart);\nreturn cart; });",
                      "System.setProperty(\"leakloop.program\", \"none\");\n"
                      "leakloop.Leaks.assertLeavesNothingBehind(() -> {});"},
            .dependencies = {"leakloop:leakloop-assertions:" + library_version()},
            .surefire = "<argLine>-Xmx128m</argLine>"});
  const Finished ran = box.shell(fmt::format(
      "{}mvn -B -q install:install-file -Dfile={} -DpomFile={} && mvn -B test", entering_project(),
      library_jar(), fs::path(library_jar()).replace_extension("pom").string()));
  EXPECT_CONTAINS(ran.out, "Tests run: 4, Failures: 2, Errors: 0, Skipped: 2");
  EXPECT_CONTAINS(ran.out, "shop.Shop.listeners keeps the shop.Shop$Cart.");
  EXPECT_TRUE(partial_match(ran.out, R"(at src/\w+/java/shop/\w+\.java:\d+)")) << ran.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowAssertions,
                         testing::Values(Framework::kJunit4, Framework::kJunit5,
                                         Framework::kTestng));

}  // namespace
}  // namespace leakloop::test
