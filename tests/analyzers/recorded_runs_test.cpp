// The verdict on the lives, samples and findings that real Gradle daemons and Tomcat left.

#include "analyzers/verdict/planner.h"
#include "harness/store/stored_run.h"
#include "reports/reason_wording.h"
#include "support/text.h"
#include "tests/support/recordings.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

class RecordedRuns : public testing::TestWithParam<Recording> {};

TEST_P(RecordedRuns, AreJudgedAsTheyWere) {
  const Sandbox box;
  const fs::path archive = source_dir() / "tests/data/recorded" / (GetParam().name + ".tar.xz");
  ASSERT_EQ(box.shell("tar -xJf " + shell_quoted(archive.string())).code, 0);
  const auto run = std::get<RunResult>(read_folder(box / ""));
  const TargetResult& target = run.targets.at(0);
  verdict::Evidence evidence = read_evidence(box / "", target, run.warmup);
  // The recordings hold neither the share at which a daemon quits, nor what cut a run short.
  evidence.caps = {target.caps.metaspace, GetParam().name.starts_with("gradle") ? 0.8 : 0};
  if (target.cut_short) evidence.shortage = Shortage::kMetaspace;
  if (contains(run.reason, "ran out of metaspace"))
    evidence.failure = {"It ran out of metaspace.", true};

  const verdict::Policy policy;
  const verdict::Judgement judgement = verdict::judge(evidence, policy);
  expect_as_recorded(GetParam(),
                     {.verdict = judgement.verdict,
                      .reason = reports::reason_of(judgement),
                      .notes = judgement.notes,
                      .leaks = judgement.leaks},
                     evidence.dumps.size());
  EXPECT_GE(verdict::next_step(evidence, policy).kind, verdict::Step::Kind::kPause)
      << "It wants more evidence.";
}

std::string name_of_recording(const testing::TestParamInfo<Recording>& info) {
  return identifier(info.param.name);
}

INSTANTIATE_TEST_SUITE_P(Gradle, RecordedRuns, testing::ValuesIn(gradle_recordings()),
                         name_of_recording);
INSTANTIATE_TEST_SUITE_P(Tomcat, RecordedRuns, testing::ValuesIn(tomcat_recordings()),
                         name_of_recording);

}  // namespace
}  // namespace leakloop::test
