// The real services of tests/fixtures/services, under requests and with the default settings.

#include <unistd.h>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/support/driver.h"

namespace leakloop::test {
namespace {

struct ServiceCase {
  std::string project;
  std::string goals;  // Maven's, for what the scenario launches.
};

class RealServices : public testing::TestWithParam<ServiceCase> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(has_maven(), "Maven");
    fs::copy(source_dir() / "tests/fixtures/services", box_ / "services",
             fs::copy_options::recursive);
    const Finished built = box_.shell(fmt::format(
        "cd services/{} && MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn --batch-mode --quiet {}",
        GetParam().project, GetParam().goals));
    ASSERT_EQ(built.code, 0) << built.out << built.err;
  }

  Ran serve(const std::string& arguments, const std::string& out) const {
    // Tests that run at once must not share a port.
    const int port = 20000 + getpid() % 10000;
    return run(box_,
               fmt::format("services/{}/leakloop.yaml --set env.PORT={} {}", GetParam().project,
                           port, arguments),
               out);
  }

  nlohmann::json findings_in(const fs::path& out) const {
    return nlohmann::json::parse(box_.read(out / "result.json")).at("findings");
  }

  Sandbox box_;
};

TEST_P(RealServices, PassTenTimesOfTenWhileTheirCacheFills) {
  for (int attempt = 1; attempt <= 10; ++attempt) {
    const std::string out = fmt::format("healthy-{}", attempt);
    const Ran healthy = serve("", out);
    fmt::print("{}", healthy.out);
    EXPECT_EQ(name_of(healthy.result.verdict), "pass") << out << healthy.log();
    EXPECT_EQ(healthy.code, 0) << out;
  }
  EXPECT_TRUE(box_.jvms().empty());
}

TEST_P(RealServices, HaveAPlantedLeakTracedToItsFieldAndLine) {
  const Ran leaky = serve("--set env.AUDIT=true", "leaky");
  fmt::print("{}", leaky.out);
  ASSERT_EQ(name_of(leaky.result.verdict), "leak") << leaky.log();
  EXPECT_EQ(leaky.code, 1);

  const nlohmann::json findings = findings_in("leaky");
  ASSERT_EQ(findings.size(), 1U) << leaky.out;
  const nlohmann::json& finding = findings.at(0);
  EXPECT_EQ(finding.at("kind"), "objects");
  EXPECT_EQ(finding.at("suspect"), "shop.Audit.visits");
  ASSERT_FALSE(finding.at("sites").empty()) << leaky.out;
  const nlohmann::json& site = finding.at("sites").at(0);
  EXPECT_EQ(site.at("method"), "shop.Audit.record");
  EXPECT_CONTAINS(site.at("text").dump(), "visits.put(");
  EXPECT_TRUE(box_.jvms().empty());
}

INSTANTIATE_TEST_SUITE_P(Slow, RealServices,
                         testing::Values(ServiceCase{"spring-boot", "package"},
                                         ServiceCase{"vertx",
                                                     "compile dependency:copy-dependencies"}),
                         [](const auto& each) { return identifier(each.param.project); });

}  // namespace
}  // namespace leakloop::test
