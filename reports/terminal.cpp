#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/color.h>

#include "reports/reports.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

const fmt::text_style kBold = fmt::emphasis::bold;
const fmt::text_style kFaint = fmt::emphasis::faint;

fmt::text_style style_of(Verdict verdict) {
  if (verdict == Verdict::kPass) return kBold | fg(fmt::terminal_color::green);
  const bool is_bad = verdict == Verdict::kLeak || verdict == Verdict::kFailed;
  return kBold | fg(is_bad ? fmt::terminal_color::red : fmt::terminal_color::yellow);
}

// All text passes through printable() here, and nowhere else.
class Screen {
 public:
  explicit Screen(Colour colour) : colour_(colour) {}

  Screen& put(std::string_view text, fmt::text_style style = {}) {
    text_ += fmt::format(colour_ == Colour::kOn ? style : fmt::text_style(), "{}", printable(text));
    return *this;
  }

  void line(std::string_view text = "", fmt::text_style style = {}) {
    put(text, style);
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
  }

  void verdict(std::string_view word, Verdict verdict, std::string_view reason) {
    put(boost::algorithm::to_upper_copy(std::string(word)), style_of(verdict))
        .put("  ")
        .line(reason);
  }

  void path(const Pin& pin) {
    put("      ").line(pin.root);
    for (size_t index = 0; index < pin.path.size(); ++index) {
      const PathStep& step = pin.path[index];
      const bool is_suspect = index == suspect_step(pin);
      put(is_suspect ? "   => " : "   -> ").put(step.via, is_suspect ? kBold : fmt::text_style());
      if (step.repeats > 1) put(fmt::format(" x{}", step.repeats));
      line(fmt::format("  ({})", step.to), kFaint);
    }
  }

  void pin(const Pin& pin, std::string_view label) {
    line();
    put(fmt::format("  {}{}: ", label, pin.cause)).put(pin.suspect, kBold);
    line(pin.jar.empty() ? "" : fmt::format(" ({})", pin.jar));
    line(fmt::format("  {}; fingerprint {}", hold_line(pin), pin.fingerprint));
    path(pin);
    line("  Fix: " + pin.advice);
  }

  void findings(const std::vector<Leak>& leaks, const std::vector<Note>& notes, bool names_target) {
    for (const Leak& leak : leaks) {
      line();
      put(leak.family, kBold).line(names_target ? " in " + leak.target : "");
      line(fmt::format("  {}.", count_line(leak)));
      line("  " + cost_line(leak));
      for (size_t index = 0; index < leak.pins.size(); ++index) {
        pin(leak.pins[index], fmt::format("Pin {} of {}, ", index + 1, leak.pins.size()));
      }
    }
    for (const Note& note : notes) {
      line();
      const bool has_target = names_target && !note.target.empty();
      put(fmt::format("Note ({}{}): ", name_of(note.kind), has_target ? ", " + note.target : ""),
          kBold);
      line(note.text);
      constexpr size_t kMostPaths = 2;
      const size_t shown = std::min(note.pins.size(), kMostPaths);
      for (const Pin& each : std::span(note.pins).first(shown)) {
        line(fmt::format("  Through {}:", each.suspect));
        path(each);
      }
      if (shown < note.pins.size())
        line(fmt::format("  The report has {} more.", note.pins.size() - shown));
    }
  }

  void run(const RunResult& run) {
    verdict(name_of(run.verdict), run.verdict, run.reason);
    if (run.expect == Verdict::kLeak) {
      line(outcome_of(run) == Verdict::kPass ? "That is as expected (expect: leak)."
                                             : "A leak was expected (expect: leak).");
    }
    for (const TargetResult& target : run.targets) {
      if (target.samples.empty()) continue;
      line(fmt::format("{} ({}): {}", target.name, jvm_line(target), slope_line(target)), kFaint);
      if (target.forecast) line(forecast_line(target));
    }
    if (!run.log_tail.empty()) line("The end of the log:");
    for (const std::string_view each : lines_of(run.log_tail)) put("  | ").line(each);
    findings(run.leaks, run.notes, run.targets.size() > 1);
  }

  void table(const Table& table) {
    if (!table.title.empty()) line(table.title, kBold);
    std::vector<std::vector<std::string>> grid(1);
    std::vector<Column::Kind> kinds;
    for (const Column& column : table.columns) {
      if (column.kind == Column::Kind::kDepth) continue;
      grid[0].push_back(heading_of(column));
      kinds.push_back(column.kind);
    }
    for (const std::vector<Datum>& row : table.rows) grid.push_back(cells_of(table, row));
    std::vector<size_t> widths(kinds.size());
    for (const auto& cells : grid) {
      for (size_t i = 0; i < cells.size(); ++i) widths[i] = std::max(widths[i], cells[i].size());
    }
    for (const auto& cells : grid) {
      std::string text;
      for (size_t i = 0; i < cells.size(); ++i) {
        text += kinds[i] == Column::Kind::kText ? fmt::format("{:<{}}  ", cells[i], widths[i])
                                                : fmt::format("{:>{}}  ", cells[i], widths[i]);
      }
      text.erase(text.find_last_not_of(' ') + 1);
      line(text, &cells == grid.data() ? kFaint : fmt::text_style());
    }
    if (table.rows.empty()) line("(none)");
    if (table.left_out > 0)
      line(fmt::format("... and {} more (see --top)", table.left_out), kFaint);
  }

  const std::string& text() const { return text_; }

 private:
  static std::vector<std::string> cells_of(const Table& table, const std::vector<Datum>& row) {
    std::vector<std::string> cells;
    for (size_t index = 0; index < row.size(); ++index) {
      const Column::Kind kind = table.columns[index].kind;
      if (kind != Column::Kind::kDepth) cells.push_back(printable(format_datum(row[index], kind)));
    }
    cells.back().insert(0, 2 * depth_of(table, row), ' ');
    return cells;
  }

  Colour colour_;
  std::string text_;
};

}  // namespace

std::string terminal(const RunResult& run, Colour colour) {
  Screen screen(colour);
  screen.run(run);
  return screen.text();
}

std::string terminal(const Pin& pin, Colour colour) {
  Screen screen(colour);
  screen.pin(pin, "");
  return screen.text();
}

std::string terminal(const Batch& batch, Colour colour) {
  Screen screen(colour);
  for (const Cell& cell : batch.cells) {
    screen.line("== " + title_of(cell.run), kBold);
    screen.run(cell.run);
    screen.line();
  }
  screen.table(matrix_table(batch));
  screen.line();
  screen.verdict(name_of(outcome_of(batch)), outcome_of(batch), reason_of(batch));
  return screen.text();
}

std::string terminal(const Analysis& analysis, Colour colour) {
  Screen screen(colour);
  screen.verdict(word_for(analysis), outcome_of(analysis), headline(analysis));
  screen.findings(analysis.leaks, analysis.notes, false);
  return screen.text();
}

std::string terminal(const Comparison& comparison, Colour colour) {
  Screen screen(colour);
  screen.verdict(name_of(comparison.outcome), verdict_of(comparison), comparison.reason);
  screen.line();
  screen.table(slope_table(comparison));
  if (!comparison.went.empty()) screen.line();
  for (const Pin& pin : comparison.went) {
    screen.line(fmt::format("  Went, {}: {} ({})", pin.cause, pin.suspect, pin.fingerprint));
  }
  for (const Pin& pin : comparison.stayed) screen.pin(pin, "Stayed, ");
  for (const Pin& pin : comparison.came) screen.pin(pin, "Came, ");
  return screen.text();
}

std::string terminal(const TrendResult& trend, Colour colour) {
  Screen screen(colour);
  screen.verdict(trend.grows ? "growth" : "no growth",
                 trend.grows ? Verdict::kLeak : Verdict::kPass, trend.headline);
  for (const Table& table : trend.tables) {
    if (table.rows.empty()) continue;
    screen.line();
    screen.table(table);
  }
  return screen.text();
}

std::string terminal(std::span<const Table> tables, Colour colour) {
  Screen screen(colour);
  for (const Table& table : tables) {
    if (&table != tables.data()) screen.line();
    screen.table(table);
  }
  return screen.text();
}

}  // namespace leakloop::reports
