#include <set>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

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

}  // namespace

std::string csv(const RunResult& run) {
  std::set<std::string> types;
  for (const TargetResult& target : run.targets) {
    for (const Sample& sample : target.samples) {
      for (const auto& [type, count] : sample.families) types.insert(type);
    }
  }
  std::string text = "iteration,target,pid,seconds,command_seconds,failed,loaders";
  for (const SampleMeasure& measure : kSampleMeasures) text += fmt::format(",{}", measure.key);
  for (const std::string& type : types) text += "," + cell(type);
  text += '\n';
  for (const TargetResult& target : run.targets) {
    const std::string name = cell(target.name);
    for (const Sample& s : target.samples) {
      text += fmt::format("{},{},{},{:.3f},{:.3f},{:d},{}", s.iteration, name, s.pid, s.seconds,
                          s.command_seconds, s.failed, total_loaders(s.families));
      for (const SampleMeasure& measure : kSampleMeasures)
        text += fmt::format(",{}", s.*measure.value);
      for (const std::string& type : types)
        text += fmt::format(",{}", loaders_of(s.families, type));
      text += '\n';
    }
  }
  return text;
}

std::string csv(const Table& table) {
  std::vector<std::string> cells;
  cells.reserve(table.columns.size());
  for (const Column& column : table.columns) cells.push_back(cell(column.key));
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (const std::vector<Datum>& row : table.rows) {
    cells.clear();
    for (const Datum& datum : row) {
      const auto* words = std::get_if<std::string>(&datum);
      cells.push_back(
          words != nullptr
              ? cell(*words)
              : std::visit([](const auto& value) { return fmt::to_string(value); }, datum));
    }
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

}  // namespace leakloop::reports
