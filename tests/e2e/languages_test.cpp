// The line of a leak, in class files from the compilers of Kotlin, Groovy and Scala.

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

class Languages : public testing::Test {
 protected:
  // Gradle brings the compilers of Kotlin and Groovy.
  static fs::path gradle_jar(const std::string& prefix) {
    std::error_code missing;
    for (const fs::path& file :
         fs::recursive_directory_iterator(tools_dir() / "gradle9", missing)) {
      const std::string name = file.filename();
      if (name.starts_with(prefix) && std::isdigit(name[prefix.size()]) != 0 &&
          name.ends_with(".jar"))
        return file;
    }
    return {};
  }

  Site first_site(const std::string& compile, const fs::path& runtime) const {
    const Finished compiled = box_.shell("mkdir app && java -XX:TieredStopAtLevel=1 " + compile);
    EXPECT_EQ(compiled.code, 0) << compiled.out << compiled.err;
    const Ran ran = run_scenario(box_, scenario_for_compiled({.shared = {runtime.string()}}),
                                 "--set loop.iterations=8");
    EXPECT_EQ(ran.code, 1) << ran.log();
    return ran.result.leaks.at(0).pins.at(0).sites.at(0);
  }

  Sandbox box_;
};

TEST_F(Languages, KotlinsInlinedCodeIsFoundWhereItWasWritten) {
  const fs::path library = gradle_jar("kotlin-stdlib-");
  REQUIRE_TOOL(!library.empty(), "Gradle 9");
  box_.write("src/Hooks.kt", R"(package com.acme.util

inline fun onExit(work: Runnable) {
    Runtime.getRuntime().addShutdownHook(Thread(work))
}
)");
  box_.write("src/Driver.kt", R"(class Flusher : Runnable { override fun run() {} }
class Driver : java.util.concurrent.Callable<Any> {
    override fun call(): Any = listOf(1).map { com.acme.util.onExit(Flusher()) }
}
)");
  const Site site = first_site(fmt::format("-cp {} org.jetbrains.kotlin.cli.jvm.K2JVMCompiler "
                                           "-no-stdlib -no-reflect -cp {} -d app src",
                                           shell_quoted((library.parent_path() / "*").string()),
                                           shell_quoted(library.string())),
                               library);
  EXPECT_EQ(site.file, "com/acme/util/Hooks.kt");
  EXPECT_EQ(site.path, "src/Hooks.kt");
  EXPECT_EQ(site.line, 4);
  EXPECT_EQ(site.method, "Driver.call");
}

TEST_F(Languages, GroovysDynamicCallsAreFound) {
  const fs::path library = gradle_jar("groovy-");
  REQUIRE_TOOL(!library.empty(), "Gradle 9");
  box_.write("src/Driver.groovy", R"(class Flusher implements Runnable { void run() {} }
class Driver implements java.util.concurrent.Callable<Object> {
  Object call() {
    def hook = new Thread(new Flusher())
    Runtime.runtime.addShutdownHook(hook)
  }
}
)");
  const Site site = first_site(
      fmt::format("-cp {} org.codehaus.groovy.tools.FileSystemCompiler -d app src/Driver.groovy",
                  shell_quoted(library.string())),
      library);
  EXPECT_EQ(site.text, "Runtime.runtime.addShutdownHook(hook)") << site.method;
}

using SlowLanguages = Languages;

TEST_F(SlowLanguages, ScalasCallsAreFound) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const auto jar = [&](const char* part) {
    return fetch_jar(box_, fmt::format("org.scala-lang:scala-{}:2.12.20", part));
  };
  box_.write("src/Driver.scala", R"(class Driver extends java.util.concurrent.Callable[Object] {
  def call(): Object = {
    val hook = new Thread(() => println("bye"))
    Runtime.getRuntime.addShutdownHook(hook)
    hook
  }
}
)");
  const Site site =
      first_site(fmt::format("-cp {}:{}:{} scala.tools.nsc.Main -usejavacp -d app src/Driver.scala",
                             jar("compiler"), jar("reflect"), jar("library")),
                 jar("library"));
  EXPECT_EQ(site.text, "Runtime.getRuntime.addShutdownHook(hook)");
}

}  // namespace
}  // namespace leakloop::test
