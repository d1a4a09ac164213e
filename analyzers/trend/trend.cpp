#include "analyzers/trend/trend.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "analyzers/heap/census.h"
#include "analyzers/hprof/gzip.h"
#include "analyzers/model/finding.h"
#include "analyzers/model/loader_types.h"
#include "analyzers/trend/dump_series.h"
#include "analyzers/trend/growth.h"
#include "analyzers/trend/text_tables.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace leakloop::trend {
namespace {

using enum Column::Kind;

constexpr size_t kMostTextBytes = size_t{1} << 30;
constexpr size_t kMostCurves = 4;
constexpr size_t kLeastSamples = 3;

struct Series {
  SeriesKind kind = SeriesKind::kHistogram;
  Readings amounts;
};

std::set<fs::path> files_in(const std::vector<fs::path>& paths) {
  std::set<fs::path> files;
  for (const fs::path& path : paths) {
    if (!fs::is_directory(path)) {
      files.insert(path);
      continue;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      if (!is_hidden && !entry.is_directory()) files.insert(entry.path());
    }
  }
  if (files.empty()) throw InputError("{}: the folder holds no file", paths.front().string());
  return files;
}

void read_dump(const fs::path& file, Series& series) {
  const std::unique_ptr<heap::Dump> dump = heap::Dump::open(file);
  Snapshot snapshot{file, static_cast<double>(dump->catalog().written_at_ms) / 1000};
  const std::vector<heap::ClassTotal> totals = heap::count_objects(*dump);
  for (size_t index = 0; index < totals.size(); ++index) {
    if (totals[index].objects == 0) continue;
    snapshot.amounts.push_back({series.amounts.id_of_class(dump->classes().all()[index].name),
                                totals[index].objects, totals[index].bytes});
  }
  series.amounts.snapshots.push_back(std::move(snapshot));
}

Series read_series(const std::set<fs::path>& files) {
  Series series;
  size_t done = 0;
  for (const fs::path& file : files) {
    const std::string start = read_from(open_input(file), 0, 32);
    TextKind found{SeriesKind::kDump, 1};
    if (start.starts_with("JAVA PROFILE") || hprof::is_gzip(start) ||
        contains(start, "portable heap dump")) {
      read_dump(file, series);
    } else {
      found = read_text(read_input(file, kMostTextBytes), file, series.amounts);
      series.amounts.snapshots.back().amounts.shrink_to_fit();
    }
    if (done > 0 && found.kind != series.kind) {
      throw InputError("{}:{}: is {}, but {} is {}; give one kind at a time", file.string(),
                       found.line, name_of(found.kind), files.begin()->string(),
                       name_of(series.kind));
    }
    series.kind = found.kind;
    report_progress("files", ++done, files.size());
  }
  // The rows of one file are in order, whatever its clock says.
  if (files.size() > 1 || series.kind != SeriesKind::kJstat) put_in_order(series.amounts.snapshots);
  return series;
}

// Each dump is compared with the one before, so their order must be known first.
std::vector<Leak> leaks_in(std::span<const Snapshot> dumps, const classes::CodePlaces& code) {
  DumpSeries series(code);
  for (const Snapshot& each : dumps) {
    const std::unique_ptr<heap::Dump> dump = heap::Dump::open(each.label);
    series.add(heap::Graph(*dump), &each == &dumps.back());
  }
  return series.leaks();
}

std::vector<Growth> growth_of_holders(std::span<const Leak> leaks) {
  std::vector<Growth> holders;
  for (const Finding& finding : findings_of(leaks)) {
    const Pin& pin = finding.pin();
    if (!pin.pile || !pin.facts) continue;
    Growth& growth =
        holders.emplace_back(Growth{.name = pin.suspect,
                                    .slope = pin.pile->per_iteration,
                                    .bytes_slope = pin.pile->cost_per_iteration.bytes()});
    for (const PinFacts::AtDump& dump : pin.facts->dumps) growth.counts.push_back(dump.held);
    growth.always_rising =
        std::ranges::adjacent_find(growth.counts, std::greater_equal()) == growth.counts.end();
  }
  return holders;
}

std::map<std::string, Amount> by_name(const Readings& readings, const Snapshot& snapshot) {
  std::map<std::string, Amount> sums;
  for (const Amount& amount : snapshot.amounts) {
    sums[readings.names()[amount.name]].count += amount.count;
    sums[readings.names()[amount.name]].bytes += amount.bytes;
  }
  return sums;
}

void sort_by_size(Table& table, size_t bytes_column, size_t count_column) {
  std::ranges::stable_sort(table.rows, std::greater(), [&](const std::vector<Datum>& row) {
    return std::pair(std::abs(std::get<int64_t>(row[bytes_column])),
                     std::abs(std::get<int64_t>(row[count_column])));
  });
}

Table difference(const Readings& readings, const Request& request) {
  const std::vector<Snapshot>& all = readings.snapshots;
  if (std::max(request.from, request.to) > all.size()) {
    throw InputError("--diff: the input has only {}", count_of(std::ssize(all), "sample"));
  }
  const Snapshot& first = all[request.from == 0 ? 0 : request.from - 1];
  const Snapshot& second = all[(request.to == 0 ? all.size() : request.to) - 1];
  std::map<std::string, Amount> before = by_name(readings, first);
  std::map<std::string, Amount> after = by_name(readings, second);
  for (const auto& [name, amount] : before) after[name];
  Table table{.key = "difference",
              .title = fmt::format("From {} to {}", first.label, second.label),
              .columns = {{"before", kCount},
                          {"after", kCount},
                          {"change", kCount},
                          {"change_bytes", kBytes},
                          {"name"}}};
  for (const auto& [name, now] : after) {
    const Amount then = before[name];
    if (now.count == then.count && now.bytes == then.bytes) continue;
    table.rows.push_back(
        {then.count, now.count, now.count - then.count, now.bytes - then.bytes, name});
  }
  sort_by_size(table, 3, 2);
  return table;
}

Table loader_types(const Readings& readings) {
  Table table{.key = "loader_types",
              .title = "Loaders in " + readings.snapshots.back().label,
              .columns = {{"loaders", kCount},
                          {"bytes", kBytes},
                          {"live", kCount},
                          {"live_bytes", kBytes},
                          {"dead", kCount},
                          {"dead_bytes", kBytes},
                          {"type"}}};
  const std::map<std::string, Amount> sums = by_name(readings, readings.snapshots.back());
  for (const auto& [type, all] : sums) {
    if (type.ends_with(kDeadSuffix)) continue;
    const auto found = sums.find(type + std::string(kDeadSuffix));
    const Amount dead = found == sums.end() ? Amount() : found->second;
    table.rows.push_back({all.count, all.bytes, all.count - dead.count, all.bytes - dead.bytes,
                          dead.count, dead.bytes, type});
  }
  sort_by_size(table, 1, 0);
  return table;
}

Table growth_table(std::string key, std::string title, const std::vector<Growth>& found) {
  Table table{.key = std::move(key),
              .title = std::move(title),
              .columns = {{"slope", kRate},
                          {"bytes_slope", kBytes},
                          {"first", kCount},
                          {"last", kCount},
                          {"always_rising", kFlag},
                          {"name"}}};
  for (const Growth& growth : found) {
    table.rows.push_back({growth.slope, int64_t{std::llround(growth.bytes_slope)},
                          growth.counts.front(), growth.counts.back(), growth.always_rising,
                          growth.name});
  }
  return table;
}

void add_curves(TrendResult& result, const std::vector<Growth>& found, bool in_kibibytes) {
  for (const Growth& growth : std::span(found).first(std::min(found.size(), kMostCurves))) {
    result.curves.push_back({growth.name, growth.counts, in_kibibytes});
    for (int64_t& value : result.curves.back().values) value *= in_kibibytes ? 1024 : 1;
  }
}

TrendResult::Lead lead_of(const Series& series, const std::vector<Growth>& growing) {
  using enum TrendResult::Lead::Unit;
  TrendResult::Lead lead{.samples = std::ssize(series.amounts.snapshots)};
  if (growing.empty()) return lead;
  const Growth& first = growing.front();
  lead.name = first.name;
  lead.gain = first.gains_bytes ? first.bytes_slope : first.slope;
  if (series.kind == SeriesKind::kJstat) lead.unit = kKibibytes;
  if (first.gains_bytes) lead.unit = kBytes;
  return lead;
}

}  // namespace

TrendResult examine(const Request& request) {
  const Series series = read_series(files_in(request.files));
  std::vector<Growth> growing;
  std::vector<Growth> unproven;
  for (Growth& growth : find_growth(series.amounts)) {
    if (growth.name.ends_with(kDeadSuffix)) continue;
    (growth.is_significant && !is_call_site_loader(growth.name) ? growing : unproven)
        .push_back(std::move(growth));
  }
  TrendResult result{lead_of(series, growing)};
  if (series.kind == SeriesKind::kDump)
    result.leaks = leaks_in(series.amounts.snapshots, request.code);
  const std::vector<Growth> holders = growth_of_holders(result.leaks);
  if (series.amounts.snapshots.size() >= kLeastSamples) {
    using enum TrendResult::Outcome;
    result.outcome = growing.empty() && result.leaks.empty() ? kNoGrowth : kGrowth;
  }
  std::vector<Table>& tables = result.tables;
  tables.push_back(growth_table("growing", "Growing, the likeliest cause first", growing));
  if (series.kind == SeriesKind::kDump)
    tables.push_back(growth_table("holders", "Holders whose entries grow", holders));
  tables.push_back(growth_table(
      "also_rising", "Rising at every step, but too little to tell from chance", unproven));
  if (series.kind == SeriesKind::kLoaderTable) tables.push_back(loader_types(series.amounts));
  tables.push_back(difference(series.amounts, request));
  for (Table& table : tables) table.keep_first(request.top);
  add_curves(result, growing, series.kind == SeriesKind::kJstat);
  add_curves(result, holders, false);
  return result;
}

}  // namespace leakloop::trend
