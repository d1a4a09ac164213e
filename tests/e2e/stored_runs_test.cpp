// tests/data/format-1 is what release 0.1.0 stored of the demo. It must open for good, so it is
// never written anew.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "harness/scenario/known_leaks.h"
#include "tests/support/java.h"

namespace leakloop::test {
namespace {

class StoredRuns : public testing::Test {
 protected:
  StoredRuns() {
    fs::copy(source_dir() / "tests/data/format-1", box_ / "", fs::copy_options::recursive);
  }

  Sandbox box_;
};

TEST_F(StoredRuns, OfFormat1AreReportedWhole) {
  const nlohmann::json stored = nlohmann::json::parse(box_.read("leak/result.json"));
  const Finished ran = box_.shell("leakloop report leak --json");
  ASSERT_EQ(ran.code, 0) << ran.err;
  for (const auto& change : nlohmann::json::diff(stored, nlohmann::json::parse(ran.out))) {
    EXPECT_TRUE(change.at("op") == "add" || change.at("path") == "/format") << change;
  }
  EXPECT_CONTAINS(box_.read("leak/report.html"), "com.acme.Host.listeners");
  const std::vector<Sample> samples = read_run(box_ / "leak").targets.at(0).samples;
  ASSERT_EQ(samples.size(), 28U);
  EXPECT_EQ(samples.back().families.at("com.acme.PluginLoader").loaders, 27);
  EXPECT_EQ(box_.shell("leakloop check leak/scenario.yaml").code, 0);
}

TEST_F(StoredRuns, OfFormat1AreCompared) {
  const Finished ran = box_.shell("leakloop compare leak fixed --json");
  ASSERT_EQ(ran.code, 0) << ran.err;
  EXPECT_EQ(nlohmann::json::parse(ran.out).at("outcome"), "fixed");
  EXPECT_EQ(box_.shell("leakloop compare fixed leak").code, 1);
}

TEST_F(StoredRuns, KnownLeaksOfFormat1StillMatch) {
  const Pin pin = read_run(box_ / "leak").leaks.at(0).pins.at(0);
  EXPECT_TRUE(read_known_leaks(box_ / "known-leaks.yaml").contains(pin.fingerprint));
}

TEST_F(StoredRuns, OfANewerFormatAreRefusedAndLeftAsTheyAre) {
  const std::string newer = R"({"format": 99, "verdict": {"of": "another shape"}})";
  box_.write("leak/result.json", newer);
  for (const char* command :
       {"report leak", "compare leak fixed", "run fixed/scenario.yaml --resume --out leak"}) {
    const Finished ran = box_.shell(fmt::format("leakloop {}", command));
    EXPECT_EQ(ran.code, 2) << command;
    EXPECT_CONTAINS(ran.err, "leak/result.json: has format 99, from a newer leakloop");
    EXPECT_EQ(box_.read("leak/result.json"), newer);
  }
}

TEST_F(StoredRuns, APositiveControlsPinsAreNotAccepted) {
  box_.shell(R"(sed -i 's/"expect": "pass"/"expect": "leak"/' leak/result.json)");
  EXPECT_CONTAINS(box_.shell("leakloop report leak --accept --known k.yaml").out, "no new pin");
}

}  // namespace
}  // namespace leakloop::test
