// The scenarios that `init` writes for a service under requests.

#include <unistd.h>

#include <fmt/format.h>

#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

class Services : public testing::Test {
 protected:
  void copy_project(const std::string& name) const {
    fs::copy(source_dir() / "tests/fixtures/hosts" / name, box_ / "shop",
             fs::copy_options::recursive);
  }

  Ran request(const std::string& endpoint) const {
    // Tests that run at once would otherwise get the same port from `init`.
    const int port = 20000 + getpid() % 10000;
    fs::remove_all(box_ / "out");
    return run(box_, fmt::format("shop/leakloop.yaml --set env.PORT={} --set env.ENDPOINT={} "
                                 "--set env.REQUESTS=5 --set loop.iterations=4",
                                 port, endpoint));
  }

  // The service prints the query of each request for its prices.
  void expect_requests_to_arrive_and_errors_to_fail() const {
    const Ran served = request("/prices");
    EXPECT_EQ(box_.shell("grep ^request= out/logs/service-launch.log | sort -u | wc -l").out,
              "20\n")
        << served.log();
    const Ran refused = request("/missing");
    EXPECT_EQ(refused.code, 4) << refused.log();
    EXPECT_CONTAINS(refused.out, "404");
    EXPECT_TRUE(box_.jvms().empty());
  }

  Sandbox box_;
};

TEST_F(Services, ARunnableJarGetsRequests) {
  copy_project("service");
  const Finished written = box_.shell(
      "cd shop && javac -d classes Shop.java && jar cf a-library.jar -C classes . && "
      "jar cfe 'the shop.jar' shop.Shop -C classes . && leakloop init other.yaml && "
      "leakloop init --host service");
  ASSERT_EQ(written.code, 0) << written.err;
  EXPECT_CONTAINS(written.out, "With --host service");
  expect_requests_to_arrive_and_errors_to_fail();
}

using SlowServices = Services;

TEST_F(SlowServices, SpringBootGetsRequestsWithMavenAndWithGradle) {
  REQUIRE_TOOL(has_maven(), "Maven");
  REQUIRE_TOOL(fs::exists(tools_dir() / "gradle8/bin"), "gradle8");
  const fs::path fixtures = source_dir() / "tests/fixtures/hosts";
  for (const bool uses_gradle : {false, true}) {
    fs::remove_all(box_ / "shop");
    copy_project("spring-boot");
    fs::copy(fixtures / "shop", box_ / "shop/src/main/java/shop");
    fs::remove(box_ / "shop" / (uses_gradle ? "pom.xml" : "build.gradle"));
    if (uses_gradle) {
      fs::copy(fixtures / "settings.gradle", box_ / "shop");
      fs::create_symlink(tools_dir() / "gradle8/bin/gradle", box_ / "shop/gradlew");
    }
    const Finished written = box_.shell("cd shop && leakloop init --host spring-boot-service");
    ASSERT_EQ(written.code, 0) << written.err;
    expect_requests_to_arrive_and_errors_to_fail();
  }
}

}  // namespace
}  // namespace leakloop::test
