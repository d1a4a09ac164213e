// The reports that are files. Each is whole in itself, and can be read without its script.

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "reports/finding_views.h"
#include "reports/lives_chart.h"
#include "reports/reports.h"
#include "reports/run_charts.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

Views views_of(const std::vector<Chart>& charts) {
  Views views;
  for (const Chart& chart : charts) views.push_back(view_of(chart));
  return views;
}

Views views_of(const std::vector<Leak>& leaks) {
  Views views;
  for (const Leak& leak : leaks) {
    if (leak.is_of_objects()) continue;
    Table duplicates{.columns = {{"duplicate_class"}, {"loaders", Column::Kind::kCount}}};
    for (const DuplicateClass& each : leak.duplicates)
      duplicates.rows.push_back({each.name, int64_t{each.loaders}});
    views.emplace_back(Fields{{"leaked", shown(leak.family)},
                              {"count", count_line(leak)},
                              {"cost", cost_line(leak)},
                              {"duplicates", view_of(duplicates)}});
  }
  return views;
}

Views views_of(const std::vector<DumpRecord>& dumps) {
  Views views;
  for (const DumpRecord& dump : dumps) {
    if (dump.file.empty()) continue;
    views.emplace_back(Fields{{"iteration", std::to_string(dump.iteration)},
                              {"opener", shown("leakloop serve " + shell_quoted(dump.file))}});
  }
  return views;
}

View view_of_target(const TargetResult& target, const RunResult& run) {
  const auto deleted = std::ranges::count(target.dumps, "", &DumpRecord::file);
  return Fields{{"target", shown(target.name)},
                {"jvm", shown(jvm_line(target))},
                {"slopes", slope_line(target)},
                {"forecast", shown_unless_empty(forecast_line(target))},
                {"classes", target.test_samples.empty() ? View(false)
                                                        : view_of(heap_after_each_class(target))},
                {"lives", view_of_lives(target, run)},
                {"charts", views_of(charts_of(target, run.warmup))},
                {"piles", views_of(charts_of_piles(target, run))},
                {"has_dumps", !target.dumps.empty() && run.copied_from.empty()},
                {"dumps", views_of(target.dumps)},
                {"deleted", deleted > 0 ? View(count_of(deleted, "dump")) : View(false)}};
}

// It starts with "./", so that no name can make it the URL of another host.
std::string report_url(const fs::path& folder) {
  return "./" + url_encoded((folder / "report.html").string());
}

// A run has a row for each of its targets.
void add_links(std::vector<std::string>& links, const RunResult& run, const std::string& url) {
  links.insert(links.end(), std::max<size_t>(1, run.targets.size()), url);
}

}  // namespace

std::string html(const RunResult& run) {
  std::vector<std::reference_wrapper<const TargetResult>> worst_first(run.targets.begin(),
                                                                      run.targets.end());
  std::ranges::stable_sort(worst_first, std::greater(), &TargetResult::verdict);
  Views targets;
  for (const TargetResult& target : worst_first) targets.push_back(view_of_target(target, run));
  Views log;
  for (const std::string_view line : lines_of(run.log_tail)) log.push_back(shown(line));
  constexpr size_t kMostHeavyClasses = 10;
  const Table heaviest = classes_that_added_most(run, kMostHeavyClasses);
  const std::string length = run.test_classes ? count_of(*run.test_classes, "test class")
                                              : count_of(run.iterations, "iteration");
  Fields fields = fields_of(run);
  fields.insert({{"targets", targets},
                 {"heaviest", heaviest.rows.empty() ? View(false) : view_of(heaviest)},
                 {"has_leaks", !std::ranges::all_of(run.leaks, &Leak::is_of_objects)},
                 {"leaks", views_of(run.leaks)},
                 {"in_batch", run.is_in_batch},
                 {"copied_from", shown_unless_empty(run.copied_from)},
                 {"has_log", !log.empty()},
                 {"log", log},
                 {"command", shown(run.command)},
                 {"length", shown(fmt::format("{} in {}, from {}", length,
                                              format_duration(run.seconds), run.started_at))}});
  return render_page("run", fmt::format("{}: {}", name_of(run.verdict), title_of(run)),
                     std::move(fields));
}

std::string html(const Batch& batch) {
  Views runs;
  std::vector<std::string> links;
  std::vector<std::pair<std::string, const RunResult*>> labelled;
  for (const Cell& cell : batch.cells) {
    // A run that was not started, or was refused, has no report.
    const std::string url =
        cell.run.id.empty() && cell.run.started_at.empty() ? "" : report_url(cell.folder);
    Fields fields = fields_of(cell.run);
    fields["name"] = shown(title_of(cell, batch));
    fields["findings_heading"] = false;
    fields["report"] = shown_unless_empty(url);
    runs.emplace_back(fields);
    add_links(links, cell.run, url);
    labelled.emplace_back(title_of(cell, batch), &cell.run);
  }
  const Verdict outcome = outcome_of(batch);
  Fields fields =
      verdict_fields(name_of(outcome), outcome, batch.name, reason_of(batch), next_step_for(batch));
  fields.insert({{"table", view_of(matrix_table(batch), links)},
                 {"overview", views_of(charts_of(labelled))},
                 {"runs", runs}});
  return render_page("batch", fmt::format("{}: {}", name_of(outcome), batch.name),
                     std::move(fields));
}

std::string html(const Analysis& analysis) {
  Fields fields = fields_of(analysis);
  fields.insert({{"has_leaks", !std::ranges::all_of(analysis.leaks, &Leak::is_of_objects)},
                 {"leaks", views_of(analysis.leaks)},
                 {"dump", shown(shell_quoted(analysis.file))}});
  return render_page("analysis", analysis.file, std::move(fields));
}

std::string html(const TrendResult& trend) {
  std::vector<Chart> charts;
  for (const TrendResult::Curve& curve : trend.curves) {
    Chart::Line line{curve.in_bytes ? "size" : "count"};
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
  Fields fields = fields_of(trend);
  fields["leading_table"] = tables.empty() ? View(false) : tables.front();
  if (!tables.empty()) tables.erase(tables.begin());
  fields.insert({{"overview", views_of(charts)}, {"tables", tables}});
  return render_page("trend", "trend", std::move(fields));
}

std::string html(const Comparison& comparison, const RunLink& before, const RunLink& after) {
  Views groups;
  const auto add_group = [&](const char* heading, const std::vector<Pin>& pins, bool are_solved) {
    if (pins.empty()) return;
    groups.emplace_back(
        Fields{{"findings_heading", heading}, {"findings", findings_among(pins, are_solved)}});
  };
  add_group("New in AFTER", comparison.came, false);
  add_group("Still there", comparison.stayed, false);
  add_group("Solved", comparison.went, true);

  Views sides;
  std::vector<std::string> links;
  const auto add_side = [&](const char* side, const RunResult& run, const RunLink& link) {
    sides.emplace_back(Fields{{"side", side},
                              {"run", shown(title_of(run))},
                              {"folder", shown(link.name)},
                              {"report", report_url(link.folder)},
                              {"command", shown(run.command)}});
    add_links(links, run, report_url(link.folder));
  };
  add_side("BEFORE", comparison.before, before);
  add_side("AFTER", comparison.after, after);

  Fields fields = verdict_fields(name_of(comparison.outcome), verdict_of(comparison),
                                 fmt::format("{} against {}", after.name, before.name),
                                 reason_of(comparison), next_step_for(comparison));
  fields.insert({{"table", view_of(slope_table(comparison), links)},
                 {"overview", views_of(charts_of(
                                  {{"before", &comparison.before}, {"after", &comparison.after}}))},
                 {"groups", groups},
                 {"sides", sides}});
  return render_page("comparison", name_of(comparison.outcome), std::move(fields));
}

}  // namespace leakloop::reports
