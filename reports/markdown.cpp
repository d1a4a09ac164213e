#include <algorithm>

#include <fmt/format.h>

#include "reports/reports.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// GitHub refuses a comment of over 65,536 characters.
constexpr size_t kMostBytes = 60000;

// These make a run about as long as it is in the terminal.
constexpr size_t kMostFindings = 8;
constexpr size_t kMostNotes = 6;

std::string escaped(std::string_view raw) {
  std::string text;
  for (const char c : printable(raw)) {
    if (c == '<' || c == '>' || c == '&') {
      text += c == '&' ? "&amp;" : fmt::format("&{}t;", c == '<' ? 'l' : 'g');
      continue;
    }
    if (std::string_view("\\`*_[]|~$#!").find(c) != std::string_view::npos) text += '\\';
    text += c;
    if (c == '@') text += "&#8203;";  // Or it would notify a user of that name.
  }
  return text;
}

// Raw HTML, since the lines of a fence would have to be trusted not to end it.
std::string preformatted(std::string_view lines) {
  std::string text = "<pre>\n";
  for (const std::string_view line : lines_of(lines)) {
    for (const char c : printable(line)) {
      const bool is_special = std::string_view("<>&`|").find(c) != std::string_view::npos;
      text += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
    }
    text += '\n';
  }
  return text + "</pre>\n\n";
}

std::string heading(int level, Verdict verdict, Verdict outcome, std::string_view name) {
  const char* sign = outcome == Verdict::kPass ? "✅" : "⚠️";
  if (outcome == Verdict::kLeak || outcome == Verdict::kFailed) sign = "❌";
  return fmt::format("{} {} {}: {}\n\n", std::string(static_cast<size_t>(level), '#'), sign,
                     name_of(verdict), escaped(name));
}

std::string table_of(const Table& table) {
  std::string text;
  std::string rule;
  for (const Column& column : table.columns) {
    text += "| " + heading_of(column) + " ";
    rule += column.kind == Column::Kind::kText ? "| --- " : "| ---: ";
  }
  text += "|\n" + rule + "|\n";
  for (const std::vector<Datum>& row : table.rows) {
    for (size_t index = 0; index < row.size(); ++index) {
      text += "| " + escaped(format_datum(row[index], table.columns[index].kind)) + " ";
    }
    text += "|\n";
  }
  return text + "\n";
}

// The path stands on one line of the file, so that a finding takes few of them.
std::string block_of(const Finding& finding) {
  const Pin& pin = finding.pin();
  std::string text = fmt::format("- **{}**\n", escaped(headline_of(pin)));
  for (const Site& site : leading_sites(pin)) {
    text += fmt::format("  {}{}\n", escaped(site_line(site)),
                        site.text ? ": <code>" + escaped(*site.text) + "</code>" : ".");
  }
  if (!lack_of_sites(pin).empty())
    text += fmt::format("  No line: {}\n", escaped(lack_of_sites(pin)));
  if (pin.suite) text += fmt::format("  {}\n", escaped(tests_line(pin)));
  std::string path = escaped(pin.root);
  for (const PathStep& step : pin.path)
    path += "<br>" + escaped(fmt::format("{} ({})", step.via, step.to));
  return text + fmt::format("  Fix: {} {} <details><summary>{}</summary>{}<br>{}</details>\n\n",
                            escaped(advice_of(pin)), cost_line(finding),
                            escaped(fmt::format("{}, {}", name_of(pin.cause), finding_of(pin))),
                            escaped(subject_line(finding, false) + " " + hold_line(pin) + ". " +
                                    facts_line(pin)),
                            path);
}

std::string fix_in(const Note& note) {
  if (note.pins.empty() || !may_need_fix(note.pins.front())) return "";
  const Pin& pin = note.pins.front();
  return fmt::format("{} Fix: {}",
                     pin.sites.empty() ? "" : " " + site_line(pin.sites.front()) + ".",
                     advice_of(pin));
}

// Takes whole blocks while they fit.
class Comment {
 public:
  void add(const std::string& block) {
    is_cut_ = is_cut_ || text_.size() + block.size() > kMostBytes;
    if (!is_cut_) text_ += block;
  }

  void add_findings(const RunResult& run) {
    if (!run.failed_command.empty()) add(preformatted("$ " + run.failed_command));
    if (!run.log_tail.empty()) add(preformatted(run.log_tail));
    for (const TargetResult& target : run.targets) {
      if (target.forecast) add(forecast_line(target) + "\n\n");
    }
    std::vector<Finding> findings = findings_of(run.leaks);
    const size_t minor = std::erase_if(findings, [](const Finding& each) { return each.is_minor; });
    const size_t shown = std::min(findings.size(), kMostFindings);
    for (const Finding& finding : std::span(findings).first(shown)) add(block_of(finding));
    const std::vector<Note> all_notes = notes_worth_showing(run.notes, run.leaks);
    const size_t notes = std::min(all_notes.size(), kMostNotes);
    for (const Note& note : std::span(all_notes).first(notes)) {
      add(fmt::format("> **{}:** {}\n\n", name_of(note.kind),
                      escaped(text_of(note) + fix_in(note))));
    }
    if (shown < findings.size() || minor > 0 || notes < all_notes.size())
      add(left_out_line(findings.size() - shown, minor, all_notes.size() - notes,
                        kWhereRunsHaveAll) +
          "\n\n");
  }

  std::string text() const { return text_ + (is_cut_ ? "The rest is in report.html.\n" : ""); }

 private:
  std::string text_;
  bool is_cut_ = false;
};

// A word of ours comes first, so that the reason cannot start a list or a code block.
std::string reason_line(const RunResult& run) {
  return fmt::format("Reason{}: {}\n\n",
                     run.expect == Verdict::kLeak ? " (a leak is expected)" : "",
                     escaped(run.reason));
}

}  // namespace

std::string markdown(const RunResult& run) {
  Comment comment;
  comment.add(heading(2, run.verdict, outcome_of(run), title_of(run)) + reason_line(run));
  comment.add(table_of(matrix_table({run.name, {{"", run}}})));
  comment.add_findings(run);
  return comment.text();
}

std::string markdown(const Batch& batch) {
  Comment comment;
  comment.add(heading(2, outcome_of(batch), outcome_of(batch), batch.name) + reason_of(batch) +
              "\n\n");
  comment.add(table_of(matrix_table(batch)));
  for (const Cell& cell : batch.cells) {
    const RunResult& run = cell.run;
    if (outcome_of(run) == Verdict::kPass && run.notes.empty()) continue;
    comment.add(heading(3, run.verdict, outcome_of(run), title_of(cell, batch)) + reason_line(run));
    comment.add_findings(run);
  }
  return comment.text();
}

}  // namespace leakloop::reports
