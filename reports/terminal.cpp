#include <algorithm>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/color.h>

#include "reports/next_steps.h"
#include "reports/reports.h"
#include "reports/wording.h"
#include "support/regex.h"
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

// A result should fit on one screen, with the last two lines saying where the rest is.
constexpr ptrdiff_t kMostLines = 58;
constexpr size_t kMostSteps = 8;
constexpr size_t kMostPathsOfANote = 2;
constexpr size_t kTopFrames = 3;
constexpr size_t kMostFrames = 10;
constexpr size_t kMostThatWent = 10;
constexpr size_t kMostClasses = 5;

constexpr std::string_view kWhereOthersHaveAll = "--html FILE and --json";

ptrdiff_t height_of(std::string_view text) { return std::ranges::count(text, '\n'); }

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

  // A long path is cut down to its root, the steps around the suspect, and the last one.
  void path(const Pin& pin) {
    const size_t suspect = suspect_step(pin);
    put("      ").line(pin.root, kFaint);
    bool is_skipping = false;
    for (size_t index = 0; index < pin.path.size(); ++index) {
      const PathStep& step = pin.path[index];
      const bool is_near = index + 2 >= suspect && index <= suspect + 2;
      const bool is_shown =
          pin.path.size() <= kMostSteps || is_near || index + 1 == pin.path.size();
      if (!is_shown && !is_skipping) line("      ...", kFaint);
      is_skipping = !is_shown;
      if (!is_shown) continue;
      put(index == suspect ? "   => " : "   -> ").put(step.via, index == suspect ? kBold : kFaint);
      if (!step.alias.empty()) put(": " + step.alias, kBold);
      if (step.repeats > 1) put(fmt::format(" x{}", step.repeats));
      line(fmt::format("  ({})", step.to), kFaint);
    }
  }

  void site(const Pin& pin) {
    for (const Site& each : leading_sites(pin)) {
      line(fmt::format("  {}{}", site_line(each), each.text ? ":" : "."));
      if (each.text) line("      " + *each.text, kBold);
    }
    if (!lack_of_sites(pin).empty()) line("  No line: " + lack_of_sites(pin), kFaint);
  }

  void facts(const Pin& pin) {
    if (const std::string text = facts_line(pin); !text.empty()) line("  " + text, kFaint);
  }

  // What to change, and where.
  void explanation(const Pin& pin, std::string_view label) {
    line();
    put("  ").put(label).line(headline_of(pin), kBold);
    site(pin);
    if (const std::string tests = tests_line(pin); !tests.empty()) line("  " + tests);
    line("  Fix: " + advice_of(pin));
  }

  void pin(const Pin& pin, std::string_view label) {
    explanation(pin, label);
    line(fmt::format("  It {}; {}, {}", hold_line(pin), name_of(pin.cause), pin.fingerprint),
         kFaint);
    path(pin);
  }

  void finding(const Finding& finding, std::string_view label, bool with_path, bool names_target) {
    const Pin& pin = finding.pin();
    explanation(pin, label);
    line("  " + cost_line(finding));
    line(fmt::format("  {} {}; {}, {}", subject_line(finding, names_target), hold_line(pin),
                     name_of(pin.cause), finding_of(pin)),
         kFaint);
    if (!with_path) return;
    facts(pin);
    path(pin);
    const std::vector<std::string> stack = short_stack(pin);
    if (!stack.empty()) line("  It was seen to be made:", kFaint);
    for (const std::string& frame : stack) line("      " + frame, kFaint);
  }

  void note(const Note& note, size_t most_paths, bool names_target) {
    line();
    const bool has_target = names_target && !note.target.empty();
    put(fmt::format("Note ({}{}): ", name_of(note.kind), has_target ? ", " + note.target : ""),
        kBold);
    line(text_of(note));
    const std::vector<const Pin*> pins = speakers_among(note.pins);
    for (const Pin* each : std::span(pins).first(std::min(pins.size(), most_paths))) {
      if (!may_need_fix(*each)) continue;
      site(*each);
      line("  Fix: " + advice_of(*each));
      line(fmt::format("  Through {}:", each->suspect));
      path(*each);
      for (const Pin& other : note.pins) {
        if (finding_of(other) == finding_of(*each) && advice_of(other) != advice_of(*each))
          line(fmt::format("  Also through {}. Fix: {}", other.suspect, advice_of(other)));
      }
    }
    if (most_paths > 0 && pins.size() > most_paths)
      line(fmt::format("  The report has {} more.", pins.size() - most_paths));
  }

  // Paths are left out from the last block upwards, and then whole blocks, until the rest fits.
  void findings(const std::vector<Leak>& leaks, const std::vector<Note>& notes, bool names_target,
                std::string_view where_all_is) {
    std::vector<Finding> all = findings_of(leaks);
    const size_t minor = std::erase_if(all, [](const Finding& each) { return each.is_minor; });
    const auto block = [&](size_t index, bool is_whole) {
      Screen part(colour_);
      if (index < all.size()) {
        part.finding(all[index], all.size() > 1 ? fmt::format("{}. ", index + 1) : "", is_whole,
                     names_target);
      } else {
        part.note(notes[index - all.size()], is_whole ? kMostPathsOfANote : 0, names_target);
      }
      return part.text();
    };
    const size_t count = all.size() + notes.size();
    std::vector<std::string> blocks;
    ptrdiff_t room = kMostLines - height_of(text_);
    while (blocks.size() < count) {
      std::string brief = block(blocks.size(), false);
      if (height_of(brief) > room && !blocks.empty()) break;
      room -= height_of(blocks.emplace_back(std::move(brief)));
    }
    bool is_abridged = blocks.size() < count || minor > 0;
    for (size_t index = 0; index < blocks.size(); ++index) {
      std::string whole = block(index, true);
      const ptrdiff_t more = height_of(whole) - height_of(blocks[index]);
      const bool fits = more <= room || more == 0;
      if (fits) room -= more;
      is_abridged = is_abridged || !fits;
      text_ += fits ? whole : blocks[index];
    }
    if (!is_abridged) return;
    const size_t shown = std::min(blocks.size(), all.size());
    line();
    line(left_out_line(all.size() - shown, minor, notes.size() - (blocks.size() - shown),
                       where_all_is));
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
    if (!run.failed_command.empty()) line("The command:");
    for (const std::string_view each : lines_of(run.failed_command)) put("  $ ").line(each);
    if (!run.log_tail.empty()) line("The end of the log:");
    for (const std::string_view each : lines_of(run.log_tail)) put("  | ").line(each);
    findings(run.leaks, notes_worth_showing(run.notes, run.leaks), run.targets.size() > 1,
             kWhereRunsHaveAll);
    const Table heaviest = classes_that_added_most(run, kMostClasses);
    if (heaviest.rows.empty()) return;
    line();
    table(heaviest);
  }

  // Below the top, the frames of the JDK and of a language's runtime would crowd out the user's
  // own.
  void stack(const OutOfMemory& error) {
    static const RE2 kOfRuntime(R"(^(?:java|jdk|sun|groovy|org\.codehaus\.groovy|kotlin|scala)\.)");
    line();
    line(stack_heading(error) + ":");
    size_t shown = 0;
    bool is_skipping = false;
    for (const Frame& frame : error.stack) {
      const bool is_shown =
          shown < kTopFrames || (shown < kMostFrames && !partial_match(frame.method, kOfRuntime));
      if (is_shown || !is_skipping)
        line(is_shown ? "      at " + frame.text() : "      ...", kFaint);
      is_skipping = !is_shown;
      shown += is_shown ? 1 : 0;
    }
  }

  void next_step(const NextStep& step) {
    line();
    put("Next: ", kBold).line(step.text);
    if (!step.command.empty()) line("      " + step.command);
  }

  // Returns the number of those that did not fit. The first is always shown.
  size_t pins(const std::vector<Pin>& all, std::string_view label) {
    const std::vector<const Pin*> speakers = speakers_among(all);
    size_t shown = 0;
    for (; shown < speakers.size(); ++shown) {
      Screen part(colour_);
      part.pin(*speakers[shown], label);
      if (shown > 0 && height_of(text_) + height_of(part.text()) > kMostLines) break;
      text_ += part.text();
    }
    return speakers.size() - shown;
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

std::string terminal(const Batch& batch, Colour colour) {
  Screen screen(colour);
  for (const Cell& cell : batch.cells) {
    screen.line("== " + title_of(cell, batch), kBold);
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
  screen.findings(analysis.leaks, analysis.notes, false, kWhereOthersHaveAll);
  if (analysis.out_of_memory) screen.stack(*analysis.out_of_memory);
  if (!analysis.holders.empty()) {
    screen.line();
    screen.table(holder_table(analysis));
  }
  if (analysis.leaks.empty() ||
      (analysis.out_of_memory && analysis.out_of_memory->is_too_small_for_caches))
    screen.next_step(next_step_for(analysis));
  return screen.text();
}

std::string terminal(const Comparison& comparison, Colour colour) {
  Screen screen(colour);
  screen.verdict(name_of(comparison.outcome), verdict_of(comparison), reason_of(comparison));
  screen.line();
  screen.table(slope_table(comparison));
  if (!comparison.went.empty()) screen.line();
  const std::vector<const Pin*> went = speakers_among(comparison.went);
  const size_t shown = std::min(went.size(), kMostThatWent);
  for (const Pin* pin : std::span(went).first(shown)) {
    screen.line(
        fmt::format("  Went, {}: {} ({})", name_of(pin->cause), title_of(*pin), pin->fingerprint));
  }
  size_t left_out = went.size() - shown + screen.pins(comparison.came, "Came: ");
  left_out += screen.pins(comparison.stayed, "Stayed: ");
  if (left_out > 0) {
    screen.line();
    screen.line(left_out_line(left_out, 0, 0, kWhereOthersHaveAll));
  }
  return screen.text();
}

std::string terminal(const TrendResult& trend, Colour colour) {
  Screen screen(colour);
  screen.verdict(word_for(trend), tone_of(trend), headline(trend));
  screen.findings(trend.leaks, {}, false, kWhereOthersHaveAll);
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
