// What a new user meets on a machine that is set up in an unusual way.

#include <fmt/format.h>

#include "harness/os/descriptors.h"
#include "harness/os/network.h"
#include "support/regex.h"
#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

TEST(FirstContact, AFolderOutsideAsciiWorksUnderThePosixLocale) {
  const Sandbox box;
  box.write("Bücher/Use.java", R"(public class Use implements Runnable {
    public void run() { Runtime.getRuntime().addShutdownHook(new Thread(() -> {})); } })");
  for (const char* locale : {"LC_ALL=POSIX", "-u LC_ALL -u LC_CTYPE -u LANG"}) {
    const Finished ran = box.shell(
        fmt::format("cd Bücher && env {} leakloop reload --driver Use.java --set loop.iterations=8 "
                    "--set loop.confirm=0",
                    locale));
    EXPECT_EQ(ran.code, 1) << ran.out << ran.err;
    EXPECT_CONTAINS(ran.out, " at Use.java:2, in run");
  }
}

TEST(FirstContact, ACertificateThatTheJdkDoesNotTrustGetsAHint) {
  REQUIRE_TOOL(has_maven(), "Maven");
  const Sandbox box;
  box.shell("keytool -genkeypair -keyalg EC -dname CN=other -keystore own.jks -storepass secret");
  const Finished ran = box.shell(
      "MAVEN_OPTS=\"-Djavax.net.ssl.trustStore=$PWD/own.jks "
      "-Djavax.net.ssl.trustStorePassword=secret "
      "-Dmaven.repo.local=$PWD/empty\" leakloop reload junit:junit:4.13.2");
  EXPECT_EQ(ran.code, 2);
  EXPECT_CONTAINS(ran.err, "JAVA_HOME names may bring its own certificates");
}

TEST(FirstContact, TheStarterFitsTheProjectsSbt) {
  for (const auto& [version, launch, task] :
       {std::tuple("1.11.7", "sbt -D", "send: test\n"),
        std::tuple("2.0.8", "sbt --server -D", "send: testFull\n")}) {
    const Sandbox box;
    box.write("build.sbt", "");
    box.write("src/test/ShopTest.scala", "");
    box.write("project/build.properties", fmt::format("sbt.version = {}\r\n", version));
    box.shell("leakloop init");
    EXPECT_CONTAINS(box.read("leakloop.yaml"), launch);
    EXPECT_CONTAINS(box.read("leakloop.yaml"), task);
  }
}

TEST(FirstContact, AnHttpConditionGoesByTheStatus) {
  const Sandbox box;
  box.write("health", "");
  box.start("python3 -u -m http.server --bind 127.0.0.1 0", "server.log");
  box.await_text("server.log", "Serving");
  int port = 0;
  ASSERT_TRUE(partial_match(box.read("server.log"), R"(port (\d+))", &port));
  EXPECT_TRUE(answers_without_error(fmt::format("http://localhost:{}/health?page=1", port)));
  EXPECT_FALSE(answers_without_error(fmt::format("http://127.0.0.1:{}/missing", port)));
  const Descriptor silent = listen_on_loopback();
  EXPECT_FALSE(answers_without_error(fmt::format("http://127.0.0.1:{}", port_of(silent))));
}

}  // namespace
}  // namespace leakloop::test
