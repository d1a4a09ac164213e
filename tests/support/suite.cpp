#include "tests/support/suite.h"

#include <array>

#include <fmt/format.h>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::test {
namespace {

struct FrameworkWords {
  const char* artifact;
  const char* package;
  const char* after;
  const char* gradle;
};

FrameworkWords words_of(Framework framework) {
  constexpr std::array kWords{
      FrameworkWords{"junit:junit:4.13.2", "org.junit", "After", "useJUnit()"},
      FrameworkWords{"org.junit.jupiter:junit-jupiter:5.13.4", "org.junit.jupiter.api", "AfterEach",
                     "useJUnitPlatform()"},
      FrameworkWords{"org.junit.jupiter:junit-jupiter:6.0.1", "org.junit.jupiter.api", "AfterEach",
                     "useJUnitPlatform()"},
      FrameworkWords{"org.testng:testng:7.5.1", "org.testng.annotations", "AfterMethod",
                     "useTestNG()"}};
  return kWords.at(static_cast<size_t>(framework));
}

constexpr const char* kHeadOfSources =
    "package shop;\nimport java.net.*;\nimport java.util.*;\nimport java.util.concurrent.*;\n";

std::string pom_of(const Suite& suite, const std::vector<std::string>& dependencies,
                   const std::string& name) {
  std::string elements;
  for (std::string dependency : dependencies) {
    RE2::Replace(&dependency, "(.*):(.*):(.*)",
                 "<dependency><groupId>\\1</groupId><artifactId>\\2</artifactId>"
                 "<version>\\3</version></dependency>");
    elements += dependency;
  }
  return fmt::format(R"(<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>{}</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target></properties>
<dependencies>{}</dependencies>
<build><plugins>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
<plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.4</version>
<configuration><runOrder>alphabetical</runOrder>{}</configuration></plugin>
</plugins></build></project>)",
                     name, elements, suite.surefire);
}

std::string gradle_build_of(const Suite& suite, std::vector<std::string> dependencies) {
  if (suite.framework == Framework::kJunit5 || suite.framework == Framework::kJunit6)
    dependencies.emplace_back("org.junit.platform:junit-platform-launcher");
  std::string text = "plugins { id 'java' }\nrepositories { mavenCentral() }\n";
  for (const std::string& dependency : dependencies)
    text += fmt::format("dependencies.add('implementation', '{}')\n", dependency);
  return text +
         fmt::format("test {{\n{}\n{}\n}}\n", words_of(suite.framework).gradle, suite.gradle);
}

}  // namespace

void write_project(const Sandbox& box, const Suite& suite, const fs::path& folder) {
  const FrameworkWords words = words_of(suite.framework);
  std::vector<std::string> dependencies = suite.dependencies;
  dependencies.emplace_back(words.artifact);
  box.write(folder / "pom.xml", pom_of(suite, dependencies, folder.filename()));
  box.write(folder / "build.gradle", gradle_build_of(suite, dependencies));
  box.write(folder / "settings.gradle", "");
  box.write(folder / "gradle.properties", "org.gradle.jvmargs=-Xmx400m -XX:TieredStopAtLevel=1\n");
  box.write(folder / "src/main/java/shop/Shop.java",
            fmt::format("{}public class Shop {{\n{}\n}}\n", kHeadOfSources, suite.shop));
  for (size_t index = 0; index < suite.tests.size(); ++index) {
    box.write(folder / fmt::format("src/test/java/shop/T{}Test.java", index + 1),
              fmt::format(R"({0}import {1}.*;
public class T{2}Test {{
{3}
@Test public void first() throws Exception {{ work(); }}
@Test public void second() throws Exception {{ work(); }}
void work() throws Exception {{
{4}
}}
@{5} public void after() throws Exception {{
{6}
}}
}}
)",
                          kHeadOfSources, words.package, index + 1, suite.members,
                          suite.tests[index], words.after, suite.after));
  }
}

nlohmann::json Tested::finding(const std::string& part) const {
  for (const nlohmann::json& each : findings) {
    if (contains(each.at("suspect").dump() + each.at("headline").dump(), part)) return each;
  }
  return nullptr;
}

// A JDK from conda-forge lacks the certificates that were added to the system's.
std::string entering_project(int jdk, int gradle) {
  const std::string options = "-XX:TieredStopAtLevel=1 -Djavax.net.ssl.trustStore=" +
                              (jdk_home(kSystemJdk) / "lib/security/cacerts").string();
  return fmt::format(
      "export PATH={0}/gradle{1}/bin:$PATH JAVA_HOME={2} MAVEN_OPTS='{3}' "
      "GRADLE_OPTS=\"{3} -Dorg.gradle.daemon.registry.base=$PWD/daemons\"\ncd project\n",
      tools_dir().string(), gradle, jdk_home(jdk).string(), options);
}

Tested test_suite(const Sandbox& box, const std::string& arguments, const std::string& out,
                  const std::string& entering) {
  const Finished finished =
      box.shell(fmt::format("{}leakloop test --out ../{} {}", entering, out, arguments));
  return {{finished, read_run(box / out)},
          nlohmann::json::parse(box.read(fs::path(out) / "result.json")).at("findings")};
}

}  // namespace leakloop::test
