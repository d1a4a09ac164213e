#include "analyzers/trend/text_tables.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analyzers/trend/class_log.h"
#include "analyzers/trend/rows.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::trend {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kPools{{
    {"MU", "metaspace used"},
    {"MC", "metaspace committed"},
    {"CCSU", "class space used"},
    {"CCSC", "class space committed"},
    {"PU", "PermGen used"},
    {"PC", "PermGen committed"},
    {"OU", "old generation used"},
}};

// Lines that are no rows are passed over, such as headers, prompts and dates; but one that starts
// like a row of the table above it must be whole.
class TableReader {
 public:
  TableReader(const std::string& file, Readings& readings)
      : file_(file), readings_(readings), first_snapshot_(readings.snapshots.size()) {}

  TextKind read(std::string_view text) {
    std::vector<std::string_view> words;
    bool ends_in_row = false;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_line(rest);
      ++line_;
      split_words(line, words);
      if (words.empty()) continue;
      ends_in_row = read_row(words);
      if (!ends_in_row) read_other(line, words);
    }
    if (!kind_) {
      throw InputError("{}: holds no class histogram, loader table, jstat output or class log",
                       file_);
    }
    // A name that was cut would pass for another class. Rows without ranks were put there by hand.
    const bool may_be_cut = kind_->kind == SeriesKind::kLoaderTable || last_rank_ > 0;
    const bool ends_mid_line = !trimmed(text.substr(text.rfind('\n') + 1)).empty();
    if (ends_in_row && may_be_cut && ends_mid_line) {
      fail("the table is cut off: its last line has no end, and no total follows");
    }
    if (readings_.snapshots.size() == first_snapshot_ + 1) readings_.snapshots.back().label = file_;
    return *kind_;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError("{}:{}: {}", file_, line_, cause);
  }

  void expect(SeriesKind kind) {
    if (!kind_) kind_ = {kind, line_};
    if (kind_->kind == kind) return;
    fail(fmt::format("{} after {}; give one kind at a time", name_of(kind), name_of(kind_->kind)));
  }

  std::vector<Amount>& amounts() {
    if (!in_table_) {
      readings_.snapshots.push_back({fmt::format("{}:{}", file_, line_), std::exchange(time_, {})});
    }
    in_table_ = true;
    return readings_.snapshots.back().amounts;
  }

  bool read_row(Words words) {
    if (const std::optional<Row> row = histogram_row(words)) {
      expect(SeriesKind::kHistogram);
      if (row->rank > 0 && row->rank <= last_rank_) in_table_ = false;
      last_rank_ = row->rank;
      amounts().push_back({readings_.id_of_class(row->name), row->count, row->bytes});
    } else if (const std::optional<Row> loader = loader_row(words)) {
      expect(SeriesKind::kLoaderTable);
      add_loader(*loader);
    } else if (const auto values = jstat_row(words)) {
      expect(SeriesKind::kJstat);
      add_pools(*values);
    } else {
      return false;
    }
    return true;
  }

  void add_loader(const Row& row) {
    std::vector<Amount>& table = amounts();
    if (row.name.empty()) {
      if (!table.empty()) table.back().bytes += row.bytes;
      return;
    }
    const uint32_t type = readings_.id_of_class(row.name);
    table.push_back({type, 1, row.bytes});
    if (!row.is_dead) return;
    table.push_back(
        {readings_.id_of(readings_.names()[type] + std::string(kDeadSuffix)), 1, row.bytes});
  }

  void add_pools(const std::vector<double>& values) {
    if (header_.empty()) header_ = usual_jstat_header(values.size());
    if (header_.size() != values.size()) {
      fail(
          fmt::format("this row of jstat is cut off or foreign: it has {} columns", values.size()));
    }
    in_table_ = false;
    time_ = header_.front() == "Timestamp" ? std::optional(values.front()) : time_;
    for (const auto& [column, pool] : kPools) {
      const auto found = std::ranges::find(header_, column);
      if (found == header_.end()) continue;
      const int64_t kibibytes = std::llround(values[static_cast<size_t>(found - header_.begin())]);
      amounts().push_back({readings_.id_of(std::string(pool)), kibibytes, kibibytes * 1024});
    }
    if (!in_table_) fail("this is not the output of jstat -gc or jstat -gcmetacapacity");
  }

  void read_other(std::string_view line, Words words) {
    const std::string_view first = words.front();
    if (std::ranges::count(words, "GCT") > 0) {
      header_.assign(words.begin(), words.end());
      return;
    }
    const bool is_header =
        first == "num" || first == "class_loader" || first == "ClassLoader" || first == "Size";
    if (is_header || first == "Total" || first == "total") {
      in_table_ = false;
      follows_header_ = is_header;
    }
    if (const std::optional<double> time = time_in(line)) {
      time_ = time;
      in_table_ = false;
      return;
    }
    // The pid that jcmd prints looks like a rank, but not like the next one.
    const bool is_pid =
        words.size() == 1 && first.ends_with(':') && first != fmt::format("{}:", last_rank_ + 1);
    const bool starts_like_row =
        std::isdigit(static_cast<unsigned char>(first.front())) != 0 || first == "<bootstrap>";
    if ((in_table_ || follows_header_) && starts_like_row && !is_pid) {
      fail(fmt::format("this row is cut off or garbled: \"{}\"", trimmed(line).substr(0, 80)));
    }
  }

  const std::string& file_;
  Readings& readings_;
  size_t first_snapshot_;
  size_t line_ = 0;
  std::optional<TextKind> kind_;
  bool in_table_ = false;
  bool follows_header_ = false;
  int64_t last_rank_ = 0;
  std::optional<double> time_;
  std::vector<std::string_view> header_;
};

}  // namespace

std::string_view name_of(SeriesKind kind) {
  constexpr std::array kNames{"a class histogram", "a loader table", "jstat output", "a class log",
                              "a heap dump"};
  return kNames.at(static_cast<size_t>(kind));
}

TextKind read_text(std::string_view text, const std::string& file, Readings& readings) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw InputError("{}:1: is UTF-16, as PowerShell's > writes; save it as UTF-8", file);
  }
  if (!is_class_log(text)) return TableReader(file, readings).read(text);
  read_class_log(text, file, readings);
  return {SeriesKind::kClassLog, 1};
}

}  // namespace leakloop::trend
