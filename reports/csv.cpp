#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/reports.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

std::string cell(std::string_view raw) {
  std::string text = printable(raw);
  // A spreadsheet would run it as a formula.
  if (trimmed(text).find_first_of("=+-@") == 0) text.insert(0, "'");
  if (text.find_first_of("\",;") == std::string::npos) return text;
  return '"' + boost::algorithm::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string cell_of(const std::string& text) { return cell(text); }
std::string cell_of(Unmeasured /*nothing*/) { return ""; }
std::string cell_of(const auto& number) { return fmt::to_string(number); }

}  // namespace

std::string csv_header(const std::set<std::string>& types) {
  std::string text = "iteration,target,pid,seconds,command_seconds,failed,loaders";
  for (const SampleMeasure& measure : kSampleMeasures) text += fmt::format(",{}", measure.key);
  for (const std::string& type : types) text += "," + cell(type);
  return text + '\n';
}

std::string csv_row(const Sample& sample, const std::set<std::string>& types) {
  std::string text = fmt::format(
      "{},{},{},{:.3f},{:.3f},{:d},{}", sample.iteration, cell(sample.target), sample.pid,
      sample.seconds, sample.command_seconds, sample.failed, total_loaders(sample.families));
  for (const SampleMeasure& measure : kSampleMeasures)
    text += fmt::format(",{}", sample.*measure.value);
  for (const std::string& type : types)
    text += fmt::format(",{}", loaders_of(sample.families, type));
  return text + '\n';
}

std::string csv(const Table& table) {
  std::vector<std::string> cells;
  cells.reserve(table.columns.size());
  for (const Column& column : table.columns) cells.push_back(cell(column.key));
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (const std::vector<Datum>& row : table.rows) {
    cells.clear();
    for (const Datum& datum : row) {
      cells.push_back(std::visit([](const auto& value) { return cell_of(value); }, datum));
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace leakloop::reports
