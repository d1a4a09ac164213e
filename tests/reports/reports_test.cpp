#include "reports/reports.h"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "reports/axis.h"
#include "reports/wording.h"
#include "support/text.h"
#include "tests/support/sample_run.h"
#include "tests/support/sandbox.h"

namespace leakloop::test {
namespace {

RunResult passing_run(int iterations = 30) {
  RunResult run = sample_run("host", iterations);
  run.verdict = run.targets.at(0).verdict = Verdict::kPass;
  run.leaks.clear();
  return run;
}

std::string csv_of(const RunResult& run) {
  const std::set<std::string> types{run.targets.at(0).samples.at(0).families.begin()->first};
  std::string text = reports::csv_header(types);
  for (const Sample& sample : run.targets.at(0).samples) text += reports::csv_row(sample, types);
  return text;
}

void expect_printable(const std::string& text) {
  for (const std::string_view line : lines_of(text)) EXPECT_EQ(printable(line), line);
}

TEST(HostileText, StaysTextInEveryReport) {
  const RunResult run = sample_run(kHostile);
  const Batch batch{kHostile, {{"a", run}}};
  const Analysis analysis{.file = kHostile, .leaks = run.leaks, .notes = run.notes};
  const Comparison comparison = compare(run, run);
  for (const std::string& page :
       {reports::html(run), reports::html(batch), reports::html(analysis),
        reports::html(comparison, {kHostile, kHostile}, {kHostile, kHostile}),
        reports::markdown(run), reports::markdown(batch)}) {
    EXPECT_LACKS(page, "<script>");
    EXPECT_CONTAINS(page, "&lt;script&gt;");
    expect_printable(page);
  }
  EXPECT_LACKS(reports::markdown(run), ">|");
  EXPECT_LACKS(reports::markdown(run), ";|");
  for (const std::string& text :
       {reports::terminal(batch, reports::Colour::kOff),
        reports::terminal(comparison, reports::Colour::kOff), reports::json(run), csv_of(run),
        reports::junit(batch), reports::sarif(reports::annotated(batch)),
        reports::code_quality(reports::annotated(batch)),
        reports::workflow_commands(reports::annotated(batch))}) {
    expect_printable(text);
  }
  EXPECT_EQ(lines_of(reports::workflow_commands(reports::annotated(batch))).size(), 1U);
  EXPECT_LACKS(csv_of(run), ",=");
  EXPECT_LACKS(csv_of(run), "\"=");
  EXPECT_EQ(lines_of(csv_of(run)).size(), 41U);

  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_string(reports::junit(batch).c_str()));
  EXPECT_EQ(xml.select_node("//failure/@message").attribute().value(), printable(kHostile));
}

TEST(Junit, OnlyAGoodOutcomeIsGreen) {
  Batch batch{"suite",
              {{"", passing_run()},
               {"", sample_run()},
               {"", sample_run()},
               {"", passing_run()},
               {"", passing_run()}}};
  batch.cells[2].run.expect = batch.cells[3].run.expect = Verdict::kLeak;
  batch.cells[4].run.verdict = Verdict::kInconclusive;
  pugi::xml_document xml;
  ASSERT_TRUE(xml.load_string(reports::junit(batch).c_str()));
  std::string children;
  for (const auto& found : xml.select_nodes("//testcase/*"))
    children += found.node().name() + std::string(" ");
  EXPECT_EQ(children, "system-out failure system-out failure error ");
  EXPECT_EQ(xml.select_node("//testsuite/@failures").attribute().as_int(), 2);
  EXPECT_EQ(outcome_of(batch), Verdict::kLeak);
}

TEST(Json, ReadsBackWhatItWrote) {
  const std::string text = reports::json(sample_run());
  EXPECT_EQ(reports::json(std::get<RunResult>(reports::parse_result(text, "r"))), text);
  const std::string line = reports::journal_line(sample_run().targets[0].samples[7]);
  EXPECT_EQ(reports::journal_line(reports::parse_journal_line<Sample>(line, "s")), line);
}

TEST(Json, RefusesANewerFormatAndNamesABadKey) {
  const auto error_in = [](const char* text) {
    return error_of([&] { reports::parse_result(text, "r.json"); });
  };
  EXPECT_CONTAINS(error_in(R"({"format": 2})"), "r.json: has format 2, from a newer leakloop");
  EXPECT_CONTAINS(error_in(R"({"format": 1, "verdict": "pass", "targets": [{"pid": "x"}]})"),
                  "targets: pid: expected a number");
  EXPECT_CONTAINS(error_in("{\n\n nope"), "line 3");
}

TEST(Html, StaysSmallWithAHundredThousandSamples) {
  EXPECT_LT(reports::html(sample_run("host", 100'000)).size(), 250'000U);
}

TEST(Claims, ASlopeNeedsTwoSamplesAfterTheWarmUp) {
  RunResult run = sample_run("host", 4);
  drop_unmeasured_slopes(run.targets.at(0), run.warmup);
  for (const std::string& text :
       {reports::terminal(run, reports::Colour::kOff), reports::html(run)})
    EXPECT_CONTAINS(text, "too few samples after the warm-up");
  EXPECT_CONTAINS(reports::markdown(run), "| not measured | not measured |");
  EXPECT_CONTAINS(reports::json(run), "\"loaders_per_iteration\": null");

  run = sample_run("host", 5);
  for (Sample& sample : run.targets.at(0).samples) sample.families.clear();
  drop_unmeasured_slopes(run.targets.at(0), run.warmup);
  EXPECT_CONTAINS(reports::terminal(run, reports::Colour::kOff),
                  "pid 42): +1.0 MiB of used metaspace");
  EXPECT_LACKS(reports::html(run), "Loaders by type");
}

TEST(Claims, AForecastGivesTheFiguresThatItFollowsFrom) {
  RunResult run = sample_run();
  EXPECT_CONTAINS(reports::markdown(run),
                  "Committed metaspace is 43.0 MiB, and has lately gained 1.0 MiB an iteration. So "
                  "it reaches its cap of 64.0 MiB at about iteration 60.");
  run.targets.at(0).forecast_basis = {false, 30 << 20, 1 << 20, 51 << 20};
  EXPECT_CONTAINS(reports::markdown(run),
                  "reaches 51.0 MiB, where a daemon with a cap of 64.0 MiB quits,");
}

TEST(Batches, RunsOfOneNameAreToldApartInEveryFormat) {
  const Batch batch{"all", {{"jdk17", sample_run()}, {"jdk 21", sample_run()}}};
  for (const std::string& text : {reports::html(batch), reports::junit(batch),
                                  reports::terminal(batch, reports::Colour::kOff)})
    EXPECT_CONTAINS(text, "host (KEY=host) [jdk 21]");
  EXPECT_CONTAINS(reports::markdown(batch), R"(\[jdk 21\])");
  EXPECT_CONTAINS(reports::html(batch), "href=\"./jdk%2021/report.html\"");
}

TEST(Html, AxesHaveRoundLabels) {
  const auto labels = [](const reports::Axis& axis) {
    std::string all;
    for (const reports::View& tick : axis.ticks()) all += tick.get("text")->string_value() + "; ";
    return all;
  };
  EXPECT_EQ(labels(reports::Axis::vertical(87.3 * (1 << 20), true)),
            "0; 20 MiB; 40 MiB; 60 MiB; 80 MiB; 100 MiB; ");
  EXPECT_EQ(labels(reports::Axis::vertical(2.7 * (1 << 20), true)), "0; 1 MiB; 2 MiB; 3 MiB; ");
  EXPECT_EQ(labels(reports::Axis::vertical(0, false)), "0; 1; ");
  EXPECT_EQ(labels(reports::Axis::horizontal(3, 38)), "10; 20; 30; ");
}

TEST(Markdown, FitsAPullRequestComment) {
  RunResult run = sample_run();
  run.leaks.resize(1000, run.leaks[0]);
  for (size_t index = 0; index < run.leaks.size(); ++index) {
    run.leaks[index].pins[0].fingerprint = run.leaks[index].pins[0].suspect = std::to_string(index);
    run.leaks[index].pins[0].advice = std::string(20'000, 'a');
  }
  EXPECT_LT(reports::markdown(run).size(), 65536U);
  EXPECT_CONTAINS(reports::markdown(run), "The rest is in report.html");
}

TEST(Compare, FitsAScreenHoweverManyFindingsThereAre) {
  const auto with_pins = [](int first) {
    RunResult run = sample_run();
    std::vector<Pin>& pins = run.leaks.at(0).pins;
    pins.resize(500, pins.front());
    for (Pin& pin : pins) pin.suspect = pin.fingerprint = std::to_string(first++);
    return run;
  };
  const std::string text =
      reports::terminal(compare(with_pins(0), with_pins(200)), reports::Colour::kOff);
  EXPECT_LT(lines_of(text).size(), 80U);
  EXPECT_LT(text.size(), 8000U);
  for (const char* part : {"Went, ", "Came: ", "Stayed: ", "Left out: "})
    EXPECT_CONTAINS(text, part);
}

TEST(Names, AnAnonymousClassKeepsTheNameOfItsOuterOne) {
  EXPECT_EQ(reports::simple_name_of("com.acme.Host$1"), "Host$1");
  EXPECT_EQ(reports::simple_name_of("com.acme.Host$Plugins$2$1"), "Plugins$2$1");
  EXPECT_EQ(reports::simple_name_of("com.acme.Host$Loader2"), "Loader2");
  EXPECT_EQ(reports::simple_name_of("Loader"), "Loader");
  EXPECT_LACKS(reports::html(sample_run("com.acme.Host$1")), "</i>1 <");
}

TEST(Terminal, AStackShowsTheUsersFrameBelowManyOfARuntime) {
  OutOfMemory error{.stack = std::vector(50, Frame{"groovy.lang.Closure.call"})};
  error.stack.at(40) = {"build.doCall", "build.gradle", 3};
  const std::string text =
      reports::terminal(Analysis{.out_of_memory = error}, reports::Colour::kOff);
  EXPECT_CONTAINS(text, "      ...\n      at build.doCall (build.gradle:3)\n      ...\n");
}

TEST(Sarif, EachRuleHasTheTextsThatGitHubAsksFor) {
  const nlohmann::json rule = nlohmann::json::parse(reports::sarif({sample_run().leaks, "a.yaml"}))
                                  .at("runs")
                                  .at(0)
                                  .at("tool")
                                  .at("driver")
                                  .at("rules")
                                  .at(0);
  EXPECT_CONTAINS(rule.at("fullDescription").at("text").get<std::string>(), "static-field");
  EXPECT_CONTAINS(rule.at("help").at("text").get<std::string>(), "Clear the field on shutdown");
}

TEST(Compare, NamesEachOutcome) {
  const auto outcome = [](const RunResult& before, const RunResult& after) {
    return name_of(compare(before, after).outcome);
  };
  RunResult failed = passing_run();
  failed.verdict = Verdict::kFailed;
  RunResult accepted = passing_run();
  accepted.notes[0].pins[0].known = "ticket 7";
  EXPECT_EQ(outcome(sample_run(), passing_run()), "fixed");
  EXPECT_EQ(outcome(sample_run(), passing_run(4)), "inconclusive");
  EXPECT_EQ(outcome(sample_run(), failed), "inconclusive");
  EXPECT_EQ(outcome(sample_run(), sample_run()), "still-leaks");
  EXPECT_EQ(outcome(sample_run(), accepted), "still-leaks");
  EXPECT_EQ(outcome(passing_run(), sample_run()), "regressed");
  EXPECT_EQ(outcome(passing_run(), passing_run()), "clean");
}

TEST(Compare, AKnownLeakNeedsAsLongARunAsAnyOther) {
  RunResult before = sample_run();
  before.verdict = Verdict::kPass;
  before.notes = {{NoteKind::kKnownLeak, "", "host", {{.known = "accepted"}}}};
  before.leaks.clear();
  EXPECT_EQ(name_of(compare(before, passing_run(2)).outcome), "inconclusive");
  EXPECT_EQ(name_of(compare(before, passing_run(9)).outcome), "fixed");
}

TEST(Compare, APinThatStillHoldsLoadersIsOnlyPartlyFixed) {
  RunResult after = passing_run();
  after.notes.at(0).kind = NoteKind::kBounded;
  const Comparison comparison = compare(sample_run(), after);
  EXPECT_EQ(name_of(comparison.outcome), "partly-fixed");
  EXPECT_EQ(comparison.stayed.size(), 1U);
  EXPECT_TRUE(comparison.went.empty());
  after.notes.at(0).pins.at(0).fingerprint = "v1:another";
  EXPECT_EQ(name_of(compare(sample_run(), after).outcome), "fixed");
}

TEST(Compare, RunsOfDifferentThingsAreInconclusive) {
  const auto reason = [](const RunResult& before,
                         const std::function<void(TargetResult&)>& change) {
    RunResult after = passing_run();
    change(after.targets.at(0));
    const Comparison comparison = compare(before, after);
    EXPECT_EQ(name_of(comparison.outcome), "inconclusive");
    EXPECT_TRUE(comparison.went.empty());
    return reports::reason_of(comparison);
  };
  const auto rename = [](TargetResult& target) { target.name = "other"; };
  const auto retype = [](TargetResult& target) { target.generations = {{"OtherLoader", 30}}; };
  EXPECT_CONTAINS(reason(sample_run(), rename), "lacks the target \"host\"");
  EXPECT_CONTAINS(reason(sample_run(), [](TargetResult& target) { target.main_class = "Other"; }),
                  "that runs host");
  EXPECT_CONTAINS(reason(sample_run(), retype), "never had a loader of host");
  EXPECT_CONTAINS(reason(passing_run(), rename), "no target in common");
  EXPECT_CONTAINS(reason(passing_run(), retype), "different types of loader");
  EXPECT_CONTAINS(
      reason(sample_run(), [](TargetResult& target) { target.generations = {{"host", 3}}; }),
      "fewer than five");
}

TEST(Compare, APinThatDoesNotGrowIsGoneOnlyIfAFinalDumpShowsIt) {
  RunResult before = sample_run();
  before.leaks.at(0).loaders = 1;
  before.leaks.at(0).pins.at(0).state = PinState::kBounded;
  RunResult after = passing_run(before.iterations);
  after.targets.at(0).dumps.clear();
  EXPECT_EQ(name_of(compare(before, after).outcome), "inconclusive");
  after.targets.at(0).dumps.push_back({.iteration = after.iterations});
  EXPECT_EQ(name_of(compare(before, after).outcome), "fixed");
}

TEST(Compare, SortsPinsIntoWentStayedAndCame) {
  RunResult before = sample_run();
  RunResult after = sample_run();
  before.leaks[0].pins.push_back({.fingerprint = "v1:old"});
  after.leaks[0].pins.push_back({.fingerprint = "v1:new"});
  const Comparison comparison = compare(before, after);
  EXPECT_EQ(comparison.went.at(0).fingerprint, "v1:old");
  EXPECT_EQ(comparison.stayed.at(0).fingerprint, "v1:0123456789abcdef");
  EXPECT_EQ(comparison.came.at(0).fingerprint, "v1:new");
}

}  // namespace
}  // namespace leakloop::test
