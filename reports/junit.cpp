#include <sstream>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "reports/reports.h"
#include "support/text.h"

namespace leakloop::reports {

// One test case a run. Only a pass is green: CI systems would show a skipped case as harmless.
std::string junit(const Batch& batch) {
  pugi::xml_document document;
  pugi::xml_node suites = document.append_child("testsuites");
  pugi::xml_node suite = suites.append_child("testsuite");
  int failures = 0;
  int errors = 0;
  double seconds = 0;
  for (const Cell& cell : batch.cells) {
    const RunResult& run = cell.run;
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = "leakloop";
    test.append_attribute("name") = printable(title_of(cell, batch)).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", run.seconds).c_str();
    seconds += run.seconds;

    const Verdict outcome = outcome_of(run);
    const char* element = outcome == Verdict::kLeak ? "failure" : "error";
    pugi::xml_node details = test.append_child(outcome == Verdict::kPass ? "system-out" : element);
    details.text() = terminal(run, Colour::kOff).c_str();
    if (outcome == Verdict::kPass) continue;
    ++(outcome == Verdict::kLeak ? failures : errors);
    const bool control_passed = run.verdict == Verdict::kPass;
    details.append_attribute("type") = std::string(name_of(run.verdict)).c_str();
    details.append_attribute("message") =
        printable((control_passed ? "A leak was expected. " : "") + run.reason).c_str();
  }
  for (pugi::xml_node node : {suites, suite}) {
    node.append_attribute("name") = printable(batch.name).c_str();
    node.append_attribute("tests") = batch.cells.size();
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
    node.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace leakloop::reports
