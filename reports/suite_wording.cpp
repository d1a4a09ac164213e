#include "reports/suite_wording.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/object_wording.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

std::string test_classes(int64_t count) { return count_of(count, "test class"); }

// "ShopTest, CartTest and 12 more"
std::string some_of(const std::vector<std::string>& classes) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> names;
  for (const std::string& name : std::span(classes).first(std::min(classes.size(), kMostNamed)))
    names.push_back(name.substr(name.rfind('.') + 1));
  if (classes.size() > kMostNamed)
    names.push_back(fmt::format("{} more", classes.size() - kMostNamed));
  if (names.size() == 1) return names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::vector<Datum> row_of(const TestSample& sample) {
  return {sample.added_bytes, sample.heap_bytes,
          sample.tests.size() == 1 ? sample.tests.front() : some_of(sample.tests)};
}

Table table_of_classes(std::string title) {
  using enum Column::Kind;
  return {.title = std::move(title),
          .columns = {{"added", kBytes}, {"heap_after_it", kBytes}, {"test_class"}}};
}

}  // namespace

std::string suite_line(const Pin& pin, const SuiteGrowth& growth) {
  if (!pin.pile) {
    return fmt::format("Tests left {} behind, through {}.", count_of(pin.loaders, "class loader"),
                       title_of(pin));
  }
  const Pile& pile = *pin.pile;
  const auto bytes = static_cast<double>(pile.cost.bytes());
  const std::string tests = fmt::format(
      "{}, {}{}", count_of(growth.finished_tests, "finished test"),
      format_bytes(bytes / static_cast<double>(std::max<int64_t>(1, growth.finished_tests))),
      growth.finished_tests > 1 ? " each" : "");
  if (pile.unit == Pile::Unit::kThreads) {
    return fmt::format("Tests left {} behind{}{}.", count_of(pile.count, "thread"),
                       pin.culprit.empty() ? "" : ", running " + pin.culprit,
                       growth.finished_tests > 0 ? ". Those keep " + tests : "");
  }
  if (growth.finished_tests > 0) return fmt::format("{} keeps {}.", pin.suspect, tests);
  const std::string held = amount_in(pile, static_cast<double>(pile.count));
  if (pile.unit == Pile::Unit::kBytes)
    return fmt::format("{} grew with the tests, to {}.", pin.suspect, held);
  std::string others;
  if (pile.cost.threads > 0) others += ", with " + count_of(pile.cost.threads, "thread");
  if (pile.cost.descriptors > 0)
    others += ", with " + count_of(pile.cost.descriptors, "descriptor");
  return fmt::format("{} grew with the tests, to {}{} in {}{}.", pin.suspect, held,
                     pin.culprit.empty() ? "" : " of " + pin.culprit, format_bytes(bytes), others);
}

std::string tests_line(const Pin& pin) {
  if (!pin.suite) return "";
  const SuiteGrowth& growth = *pin.suite;
  std::string line = growth.tests.empty() ? "" : "after " + some_of(growth.tests);
  if (!growth.possible_tests.empty()) {
    line += fmt::format("{}among {} that were measured together", line.empty() ? "" : ", and ",
                        test_classes(std::ssize(growth.possible_tests)));
  }
  return line.empty() ? "" : fmt::format("It grew {}.", line);
}

std::string facts_line(const Pin& pin, const SuiteGrowth& growth) {
  std::vector<std::string> facts;
  if (growth.finished_tests > 0)
    facts.push_back("holds " + count_of(growth.finished_tests, "finished test"));
  if (growth.steps > 0) facts.push_back("was seen to grow " + count_of(growth.steps, "time"));
  if (growth.step_bytes > 0) {
    facts.back() += fmt::format(", three of them by {} or more",
                                format_bytes(static_cast<double>(growth.step_bytes)));
  }
  return fmt::format("Ruled {}: it {}.", name_of(pin.ruling.value_or(Ruling::kLevelledOff)),
                     fmt::join(facts, ", and "));
}

std::string heap_line(const TargetResult& jvm) {
  int64_t classes = 0;
  for (const TestSample& sample : jvm.test_samples) classes += std::ssize(sample.tests);
  return fmt::format("{} took the heap from {} to {}", test_classes(classes),
                     format_bytes(static_cast<double>(jvm.test_samples.front().heap_bytes)),
                     format_bytes(static_cast<double>(jvm.test_samples.back().heap_bytes)));
}

std::string suite_words(const verdict::ground::SuiteUnfit& suite) {
  using enum verdict::ground::SuiteUnfit::Why;
  switch (suite.why) {
    case kNoTests:
      return "No test class was seen to run (logs/test.log). Check that the tests are not skipped "
             "or filtered out, as by -DskipTests or -x test, and that they use JUnit or TestNG. "
             "Maven must fork them, with the system class loader: -DforkCount=1 "
             "-Dsurefire.useSystemClassLoader=true.";
    case kTooFewClasses:
      return fmt::format(
          "Only {} ran, and it takes three to show growth. Run more of the suite: drop -Dtest or "
          "--tests.",
          test_classes(suite.classes));
    case kJvmForEachClass:
      return fmt::format(
          "{} ran in JVMs that each had only one or two, so nothing could pile up. Let one JVM run "
          "them all: -DreuseForks=true -DforkCount=1 for Maven, or forkEvery = 0 and "
          "maxParallelForks = 1 for Gradle.",
          test_classes(suite.classes));
    case kParallel:
      break;
  }
  return "Test classes ran in parallel, so growth cannot be told from work in progress. Run them "
         "one at a time: set junit.jupiter.execution.parallel.enabled to false for JUnit 5 and 6, "
         "or parallel to none for JUnit 4 and TestNG. With Maven, -D sets either.";
}

std::string suite_words(const verdict::ground::SuiteAcquitted& suite) {
  return fmt::format(
      "No {}leak was found in {}, over {} and {}. A holder that gains under {} for a class, or "
      "only after one or two, could have been missed.",
      suite.has_accepted_leaks ? "other " : "", test_classes(suite.classes),
      count_of(suite.jvms, "JVM"), count_of(suite.dumps, "heap dump"),
      format_bytes(suite.bytes_per_class));
}

Table heap_after_each_class(const TargetResult& jvm) {
  Table table = table_of_classes("");
  table.columns.insert(table.columns.begin(), {"sample", Column::Kind::kCount});
  for (const TestSample& sample : jvm.test_samples) {
    if (sample.tests.empty()) continue;
    std::vector<Datum>& row = table.rows.emplace_back(row_of(sample));
    row.insert(row.begin(), int64_t{sample.iteration});
  }
  return table;
}

Table classes_that_added_most(const RunResult& run, size_t most) {
  constexpr int64_t kLeastBytes = 256 << 10;
  std::vector<const TestSample*> samples;
  for (const TargetResult& jvm : run.targets) {
    for (const TestSample& sample : jvm.test_samples) {
      if (!sample.tests.empty() && sample.added_bytes >= kLeastBytes) samples.push_back(&sample);
    }
  }
  std::ranges::stable_sort(samples, std::greater(), &TestSample::added_bytes);
  Table table = table_of_classes("The classes that added most to the heap");
  for (const TestSample* sample : std::span(samples).first(std::min(samples.size(), most)))
    table.rows.push_back(row_of(*sample));
  return table;
}

}  // namespace leakloop::reports
