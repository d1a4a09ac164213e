#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "reports/reports.h"
#include "reports/run_charts.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

// False, which hides a section, for an empty text.
View unless_empty(std::string_view text) { return text.empty() ? View(false) : shown(text); }

Views views_of(const std::vector<Chart>& charts) {
  Views views;
  for (const Chart& chart : charts) views.push_back(view_of(chart));
  return views;
}

Views views_of(const std::vector<Site>& sites) {
  Views views;
  for (const Site& site : sites) {
    views.emplace_back(Fields{{"place", shown(site_line(site))},
                              {"source", unless_empty(site.text.value_or(""))}});
  }
  return views;
}

Views views_of(const std::vector<Finding>& findings) {
  Views views;
  for (const Finding& finding : findings) {
    const Pin& pin = finding.pin();
    views.emplace_back(Fields{{"headline", shown(headline_of(pin))},
                              {"sites", views_of(pin.sites)},
                              {"sites_missing", unless_empty(pin.sites_missing)},
                              {"advice", shown(pin.advice)},
                              {"cost", cost_line(finding)},
                              {"pin_count", count_of(std::ssize(finding.members), "pin")},
                              {"fingerprint", shown(finding_of(pin))}});
  }
  return views;
}

Views views_of(const std::vector<Pin>& pins) {
  Views views;
  for (const Pin& pin : pins) {
    Views steps;
    for (const PathStep& step : pin.path) {
      steps.emplace_back(
          Fields{{"via", shown(step.alias.empty() ? step.via : step.via + ": " + step.alias)},
                 {"to", shown(step.to)},
                 {"repeats", unless_empty(step.repeats > 1 ? std::to_string(step.repeats) : "")},
                 {"is_suspect", steps.size() == suspect_step(pin)}});
    }
    views.emplace_back(Fields{{"cause", shown(pin.cause)},
                              {"suspect", shown(pin.suspect)},
                              {"jar", unless_empty(pin.jar)},
                              {"headline", shown(headline_of(pin))},
                              {"culprit", unless_empty(pin.culprit)},
                              {"sites", views_of(pin.sites)},
                              {"holds", shown(hold_line(pin))},
                              {"fingerprint", shown(pin.fingerprint)},
                              {"advice", shown(pin.advice)},
                              {"root", shown(pin.root)},
                              {"steps", steps}});
  }
  return views;
}

Fields leak_fields(const std::vector<Leak>& leaks, const std::vector<Note>& notes) {
  Views leak_views;
  Table duplicates{.columns = {{"loaders", Column::Kind::kCount}, {"class"}}};
  for (const Leak& leak : leaks) {
    leak_views.emplace_back(Fields{{"family", shown(leak.family)},
                                   {"target", unless_empty(leak.target)},
                                   {"count", count_line(leak)},
                                   {"cost", cost_line(leak)},
                                   {"pins", views_of(leak.pins)}});
    for (const DuplicateClass& each : leak.duplicates) {
      duplicates.rows.push_back({int64_t{each.loaders}, each.name});
    }
  }
  Views note_views;
  for (const Note& note : notes) {
    note_views.emplace_back(Fields{{"kind", shown(name_of(note.kind))},
                                   {"text", shown(note.text)},
                                   {"target", unless_empty(note.target)},
                                   {"pins", views_of(note.pins)}});
  }
  return {{"has_findings", !leaks.empty()},
          {"findings", views_of(findings_of(leaks))},
          {"leaks", leak_views},
          {"duplicates", duplicates.rows.empty() ? View(false) : view_of(duplicates)},
          {"has_notes", !notes.empty()},
          {"notes", note_views}};
}

void add_verdict(Fields& fields, std::string_view word, Verdict tone, std::string_view name,
                 std::string_view reason) {
  fields.insert({{"verdict", std::string(word)},
                 {"tone", std::string(name_of(tone))},
                 {"name", shown(name)},
                 {"reason", shown(reason)}});
}

View view_of(const RunResult& run) {
  Fields fields = leak_fields(run.leaks, run.notes);
  add_verdict(fields, name_of(run.verdict), outcome_of(run), title_of(run),
              run.reason + (run.expect == Verdict::kLeak ? " A leak is expected." : ""));
  std::vector<std::reference_wrapper<const TargetResult>> worst_first(run.targets.begin(),
                                                                      run.targets.end());
  std::ranges::stable_sort(worst_first, std::greater(), &TargetResult::verdict);
  Views targets;
  for (const TargetResult& target : worst_first) {
    targets.emplace_back(Fields{{"target", shown(target.name)},
                                {"jvm", shown(jvm_line(target))},
                                {"slopes", slope_line(target)},
                                {"forecast", unless_empty(forecast_line(target))},
                                {"charts", views_of(charts_of(target, run.warmup))}});
  }
  Views log;
  for (const std::string_view line : lines_of(run.log_tail)) log.push_back(shown(line));
  fields.insert(
      {{"targets", targets},
       {"has_log", !log.empty()},
       {"log", log},
       {"command", shown(run.command)},
       {"length", shown(fmt::format("{} in {}, from {}", count_of(run.iterations, "iteration"),
                                    format_duration(run.seconds), run.started_at))}});
  return fields;
}

}  // namespace

std::string html(const RunResult& run) {
  return render_page("run", fmt::format("{}: {}", name_of(run.verdict), title_of(run)),
                     view_of(run));
}

std::string html(const Batch& batch) {
  Views runs;
  std::vector<std::pair<std::string, const RunResult*>> labelled;
  for (const Cell& cell : batch.cells) {
    runs.push_back(view_of(cell.run));
    runs.back().set("is_open", outcome_of(cell.run) != Verdict::kPass);
    labelled.emplace_back(title_of(cell.run), &cell.run);
  }
  Fields fields{{"table", view_of(matrix_table(batch))},
                {"overview", views_of(charts_of(labelled))},
                {"runs", runs}};
  const Verdict outcome = outcome_of(batch);
  add_verdict(fields, name_of(outcome), outcome, batch.name, reason_of(batch));
  return render_page("batch", fmt::format("{}: {}", name_of(outcome), batch.name), fields);
}

std::string html(const Analysis& analysis) {
  Fields fields = leak_fields(analysis.leaks, analysis.notes);
  add_verdict(fields, word_for(analysis), outcome_of(analysis), analysis.file, headline(analysis));
  fields.emplace("command", shown("leakloop analyze " + shell_quoted(analysis.file)));
  return render_page("analysis", analysis.file, fields);
}

std::string html(const TrendResult& trend) {
  std::vector<Chart> charts;
  for (const TrendResult::Curve& curve : trend.curves) {
    Chart::Line line;
    for (const int64_t value : curve.values) {
      line.points.push_back(
          {static_cast<double>(line.points.size() + 1), static_cast<double>(value)});
    }
    charts.push_back(
        {.title = curve.name, .in_bytes = curve.in_bytes, .x_name = "sample", .lines = {line}});
  }
  Views tables;
  for (const Table& table : trend.tables) {
    if (!table.rows.empty()) tables.push_back(view_of(table));
  }
  Fields fields{{"overview", views_of(charts)}, {"tables", tables}};
  add_verdict(fields, trend.grows ? "growth" : "no growth",
              trend.grows ? Verdict::kLeak : Verdict::kPass, "", trend.headline);
  return render_page("trend", "trend", fields);
}

std::string html(const Comparison& comparison) {
  Views groups;
  const auto add_group = [&](const char* label, const std::vector<Pin>& pins) {
    if (!pins.empty()) groups.emplace_back(Fields{{"label", label}, {"pins", views_of(pins)}});
  };
  add_group("Pins that came", comparison.came);
  add_group("Pins that stayed", comparison.stayed);
  add_group("Pins that went", comparison.went);
  Fields fields{
      {"table", view_of(slope_table(comparison))},
      {"overview",
       views_of(charts_of({{"before", &comparison.before}, {"after", &comparison.after}}))},
      {"groups", groups},
      {"commands", Views{shown(comparison.before.command), shown(comparison.after.command)}}};
  add_verdict(fields, name_of(comparison.outcome), verdict_of(comparison),
              fmt::format("{} against {}", title_of(comparison.after), title_of(comparison.before)),
              comparison.reason);
  return render_page("comparison", name_of(comparison.outcome), fields);
}

}  // namespace leakloop::reports
