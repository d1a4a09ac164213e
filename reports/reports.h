#pragma once

// Renders results, one format a file. A renderer escapes and lays out; it never decides.

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "analyzers/model/browser_page.h"
#include "analyzers/model/lives.h"
#include "analyzers/model/result.h"
#include "analyzers/model/table.h"
#include "analyzers/model/trend_result.h"
#include "analyzers/verdict/comparison.h"
#include "support/file.h"

namespace leakloop::reports {

enum class Colour : uint8_t { kOff, kOn };

std::string terminal(const RunResult& run, Colour colour);

std::string terminal(const Batch& batch, Colour colour);
std::string terminal(const Analysis& analysis, Colour colour);
std::string terminal(const Comparison& comparison, Colour colour);
std::string terminal(const TrendResult& trend, Colour colour);
std::string terminal(std::span<const Table> tables, Colour colour);

std::string json(const RunResult& run);
std::string json(const Batch& batch);
std::string json(const Analysis& analysis);
std::string json(const Comparison& comparison);
std::string json(const RecordCounts& counts);
std::string json(const TrendResult& trend);
std::string json(std::span<const Table> tables);
std::string journal_line(const Sample& sample);
std::string journal_line(const Turnover& turnover);
std::string journal_line(const DumpFindings& dump);

// Both throw an InputError that names the place. The samples of a run are read apart.
std::variant<RunResult, Batch> parse_result(std::string_view text, const fs::path& file);
template <class Entry>
Entry parse_journal_line(std::string_view line, const std::string& place);

std::string html(const RunResult& run);
std::string html(const Batch& batch);
std::string html(const Analysis& analysis);
std::string html(const TrendResult& trend);
std::string html(const BrowserPage& page, const BrowserQuery& query);
std::string html_while_indexing(std::string_view stage, double done);

// A run's folder, as the user named it and as seen from the page that links to it.
struct RunLink {
  std::string name;
  fs::path folder;
};

std::string html(const Comparison& comparison, const RunLink& before, const RunLink& after);

std::string markdown(const RunResult& run);
std::string markdown(const Batch& batch);

std::string junit(const Batch& batch);

// The leaks to show on a pull request, and the file that takes those without a line.
struct Annotated {
  std::vector<Leak> leaks;
  std::string file;
  std::vector<std::string> early_stops;  // The reason of each run that memory cut short.
};

// Only the leaks that fail the gate: neither unconfirmed ones, nor those of a positive control.
Annotated annotated(const Batch& batch);

std::string sarif(const Annotated& subject);
std::string code_quality(const Annotated& subject);  // GitLab's report.
std::string workflow_commands(
    const Annotated& subject);  // GitHub Actions makes annotations of these.

// The samples have a column for each of these types of loader.
std::string csv_header(const std::set<std::string>& types);
std::string csv_row(const Sample& sample, const std::set<std::string>& types);
std::string csv(const Table& table);

}  // namespace leakloop::reports
