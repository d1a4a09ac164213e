#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace leakloop {

struct Column {
  enum class Kind : uint8_t { kText, kCount, kBytes, kRate, kFlag, kDepth };

  std::string key;  // In JSON and CSV; with spaces for underscores, its heading.
  Kind kind = Kind::kText;
  std::string heading;  // Where the key would mislead a reader.
};

// Stands for a number that was not measured.
using Unmeasured = std::monostate;

using Datum = std::variant<std::string, int64_t, double, bool, Unmeasured>;

// An answer that is rows. A first column of kind kDepth makes them a tree, in preorder: it is not
// shown, but indents the last column.
struct Table {
  std::string key;  // In JSON.
  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Datum>> rows;
  int64_t left_out = 0;  // Rows beyond the limit.

  void keep_first(size_t count) {
    if (rows.size() <= count) return;
    left_out += static_cast<int64_t>(rows.size() - count);
    rows.resize(count);
  }
};

}  // namespace leakloop
