// The leaks of scenarios/published, with the releases from Maven Central.

#include "tests/support/published.h"

#include <set>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "analyzers/model/finding.h"
#include "support/regex.h"
#include "support/text.h"
#include "tests/support/cutting.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

fs::path scenarios() { return source_dir() / "scenarios/published"; }

std::set<std::string> scenario_names() {
  std::set<std::string> names;
  for (const fs::path& file : fs::directory_iterator(scenarios())) {
    if (file.extension() == ".yaml") names.insert(file.stem());
  }
  return names;
}

class Published : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    ASSERT_TRUE(expected_.IsMap()) << "tests/data/published.yaml has no entry for it";
    REQUIRE_TOOL(has_maven(), "Maven");
    REQUIRE_TOOL(!jdk_home(jdk()).empty(), fmt::format("JDK {}", jdk()));
  }

  int jdk() const { return expected_["jdk"].as<int>(17); }

  Ran run_cell(const std::string& arguments, const std::string& out) const {
    return run(box_,
               shell_command({scenarios() / (GetParam() + ".yaml"), "--set",
                              "env.JAVA_HOME=" + jdk_home(jdk()).string()}) +
                   " --set env.MAVEN_OPTS=-XX:TieredStopAtLevel=1 " + arguments,
               out);
  }

  void expect_the_right_explanation(const Ran& ran) const {
    size_t pins = 0;
    for (const Leak& leak : ran.result.leaks) pins += leak.pins.size();
    EXPECT_LE(pins, expected_["pins"].as<size_t>(1)) << ran.out;
    const Pin first = findings_of(ran.result.leaks).at(0).pin();
    EXPECT_TRUE(partial_match(first.headline, expected_["names"].as<std::string>())) << ran.out;
    expect_site(first.sites, expected_, ran.out);
  }

  Sandbox box_;
  const YAML::Node expected_ =
      YAML::LoadFile(source_dir() / "tests/data/published.yaml")[GetParam()];
};

TEST_P(Published, LeaksThroughWhatItsFixChangedAndPassesAfterIt) {
  const Ran leaking = run_cell("--only 1", "out");
  fmt::print("{}", leaking.out);
  ASSERT_EQ(name_of(leaking.result.verdict), "leak") << leaking.log();
  EXPECT_EQ(leaking.code, 1);
  expect_the_right_explanation(leaking);
  const Held held = closed_loaders_around_cutting(last_dump(box_, leaking));
  EXPECT_EQ(held.after, 0);
  // A dump has no reference from a class to its ClassValues, unless it is that of a primitive type.
  EXPECT_TRUE(held.before > 0 || leaking.result.leaks.at(0).pins.at(0).cause == Cause::kClassValue);

  const Ran fixed = run_cell("--only 2", "fixed");
  EXPECT_EQ(name_of(fixed.result.verdict), "pass") << fixed.log();
  EXPECT_EQ(fixed.code, 0);
  EXPECT_EQ(fixed.has_note("slow-release"), expected_["waits"].IsDefined()) << fixed.out;
  const Finished compared = box_.shell("leakloop compare out fixed");
  EXPECT_EQ(compared.code, 0) << compared.out;
}

INSTANTIATE_TEST_SUITE_P(Slow, Published, testing::ValuesIn(scenario_names()),
                         [](const auto& each) { return identifier(each.param); });

// Reported in apache/lucene 12000. The ThreadLocals of closed writers go only now and then.
TEST(SlowPublished, LucenesPinRisesAndFallsAndGetsANoteUntilItsFix) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const Sandbox box;
  box.write("UseLucene.java", R"(import org.apache.lucene.facet.taxonomy.FacetLabel;
import org.apache.lucene.facet.taxonomy.directory.DirectoryTaxonomyWriter;
import org.apache.lucene.store.*;
public class UseLucene implements java.util.concurrent.Callable<Object> {
  public Object call() throws Exception {
    try (Directory folder = new ByteBuffersDirectory();
        DirectoryTaxonomyWriter writer = new DirectoryTaxonomyWriter(folder)) {
      return writer.addCategory(new FacetLabel("drink", "tea"));
    }
  }
})");
  for (const std::string version : {"9.4.2", "9.5.0"}) {
    const Finished ran = box.shell(
        "leakloop reload --driver UseLucene.java org.apache.lucene:lucene-facet:" + version);
    EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
    EXPECT_EQ(
        partial_match(ran.out, "(?s)Note .bounded.*(BytesRefBuilder|UTF8TaxonomyWriterCache)"),
        version == "9.4.2")
        << ran.out;
  }
  EXPECT_CONTAINS(
      box.shell("leakloop reload --driver UseLucene.java --set assert.loaders.mode=strict "
                "--set loop.confirm=0 org.apache.lucene:lucene-facet:9.4.2")
          .out,
      "UTF8TaxonomyWriterCache.java:161, in toBytes");
}

// Reported in apache/hadoop 6488. Its thread inherits two ways to the first loader that calls it.
TEST(SlowPublished, HadoopsThreadGetsANoteWithItsLineAndBothPins) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const Sandbox box;
  box.write("UseHadoop.java", R"(public class UseHadoop implements Runnable {
  public void run() { new org.apache.hadoop.fs.FileSystem.Statistics("file").incrementBytesRead(1); }
})");
  const Finished ran = box.shell(
      "leakloop reload --driver UseHadoop.java --shared org.apache.hadoop:hadoop-client-api:3.3.6 "
      "--shared org.apache.hadoop:hadoop-client-runtime:3.3.6");
  EXPECT_EQ(ran.code, 0) << ran.out << ran.err;
  for (const char* part : {"FileSystem.java:4079, in a static initializer", "contextClassLoader",
                           "inheritedAccessControlContext"})
    EXPECT_CONTAINS(ran.out, part);
}

TEST(PublishedLeaks, AreAllInTheManual) {
  const std::string manual = read_input(source_dir() / "docs/published.md", 1 << 20);
  EXPECT_GE(scenario_names().size(), 20U);
  for (const std::string& name : scenario_names()) EXPECT_CONTAINS(manual, "/" + name + ".yaml)");
}

}  // namespace
}  // namespace leakloop::test
