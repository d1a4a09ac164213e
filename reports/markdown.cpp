#include <algorithm>

#include <fmt/core.h>

#include "reports/reports.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// GitHub refuses a comment of over 65,536 characters.
constexpr size_t kMostBytes = 60000;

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

std::string pin_of(const Pin& pin) {
  std::string path = printable(pin.root) + "\n";
  for (const PathStep& step : pin.path)
    path += printable(fmt::format("  {}  ({})", step.via, step.to)) + "\n";
  return fmt::format("**{}** ({}) {}. {}\n\n<details><summary>Path</summary>\n\n{}</details>\n\n",
                     escaped(pin.suspect), escaped(pin.cause + ", " + pin.fingerprint),
                     escaped(hold_line(pin)), escaped(pin.advice), preformatted(path));
}

// Takes whole blocks while they fit.
class Comment {
 public:
  void add(const std::string& block) {
    is_cut_ = is_cut_ || text_.size() + block.size() > kMostBytes;
    if (!is_cut_) text_ += block;
  }

  void add_findings(const RunResult& run) {
    if (!run.log_tail.empty()) add(preformatted(run.log_tail));
    for (const TargetResult& target : run.targets) {
      if (target.forecast) add(forecast_line(target) + "\n\n");
    }
    for (const Leak& leak : run.leaks) {
      add(fmt::format("#### {}\n\n{}. {}\n\n", escaped(leak.family), count_line(leak),
                      cost_line(leak)));
      for (const Pin& pin : leak.pins) add(pin_of(pin));
    }
    for (const Note& note : run.notes) {
      add(fmt::format("> **{}:** {}\n\n", name_of(note.kind), escaped(note.text)));
    }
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
    comment.add(heading(3, run.verdict, outcome_of(run), title_of(run)) + reason_line(run));
    comment.add_findings(run);
  }
  return comment.text();
}

}  // namespace leakloop::reports
