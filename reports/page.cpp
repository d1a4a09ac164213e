#include "reports/page.h"

#include <algorithm>
#include <numeric>

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/format.h>

#include "reports/glossary.h"
#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::embedded {
std::string_view templates(std::string_view name);
}

namespace leakloop::reports {
namespace {

// The files that a page holds, with the digests by which its policy allows them and no others.
Views assets(std::initializer_list<std::string> files) {
  namespace base64 = boost::beast::detail::base64;
  Views views;
  for (const std::string& file : files) {
    const std::string_view digest = embedded::templates(file + ".sha256");
    std::string encoded(base64::encoded_size(digest.size()), '\0');
    base64::encode(encoded.data(), digest.data(), digest.size());
    views.emplace_back(
        Fields{{"content", std::string(embedded::templates(file))}, {"digest", encoded}});
  }
  return views;
}

std::string render(const std::string& name, const Fields& fields) {
  return kainjow::mustache::mustache(std::string(embedded::templates(name + ".html")))
      .render(View(fields));
}

}  // namespace

View shown(std::string_view text) { return printable(text); }

View shown_unless_empty(std::string_view text) { return text.empty() ? View(false) : shown(text); }

View shown_exactly(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto length = static_cast<size_t>(
        std::ranges::find_if(text, [](unsigned char c) { return c < ' '; }) - text.begin());
    result += printable(text.substr(0, length));
    if (length == text.size()) break;
    const char control = text[length];
    // In UTF-8, the pictures of the control characters differ only in their last byte.
    result += control == '\n' || control == '\t'
                  ? std::string(1, control)
                  : std::string("\xE2\x90") + static_cast<char>(0x80 + control);
    text.remove_prefix(length + 1);
  }
  return result;
}

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool is_plain = std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-' || c == '/';
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

Fields heading_fields(const Column& column) {
  return {{"text", heading_of(column)},
          {"is_number", column.kind != Column::Kind::kText},
          {"link", false},
          {"sorted", false}};
}

Fields cell_fields(const Datum& datum, const Column& column) {
  const auto* number = std::get_if<int64_t>(&datum);
  const bool is_rounded = number != nullptr && column.kind == Column::Kind::kBytes;
  return {{"text", shown(format_datum(datum, column.kind))},
          {"label", heading_of(column)},
          {"is_number", column.kind != Column::Kind::kText},
          {"exact", is_rounded ? View(with_separators(*number) + " bytes") : View(false)},
          {"link", false},
          {"quoted", false},
          {"remark", false},
          {"is_folded", false},
          {"is_first", false}};
}

Fields table_fields(std::string_view title, const Views& headings, const Views& rows) {
  Fields fields{{"caption", shown_unless_empty(title)},
                {"has_rows", !rows.empty()},
                {"explanation", false},
                {"if_empty", false},
                {"pager", false},
                {"anchor", false},
                {"left_out", false}};
  fields.emplace("headings", headings);
  fields.emplace("rows", rows);
  return fields;
}

View row_view(std::vector<Fields> cells, const View& children) {
  cells.front()["is_first"] = true;
  return Fields{{"cells", Views(cells.begin(), cells.end())}, {"children", children}};
}

View view_of(const Table& table, const std::vector<std::string>& links) {
  std::vector<size_t> order(table.columns.size());
  std::iota(order.begin(), order.end(), 0);
  if (table.columns.front().kind != Column::Kind::kText)
    std::rotate(order.begin(), order.end() - 1, order.end());
  Views headings;
  for (const size_t column : order) headings.emplace_back(heading_fields(table.columns[column]));
  Views rows;
  for (const std::vector<Datum>& row : table.rows) {
    std::vector<Fields> cells;
    cells.reserve(order.size());
    for (const size_t column : order)
      cells.push_back(cell_fields(row[column], table.columns[column]));
    if (rows.size() < links.size()) cells.front()["link"] = shown_unless_empty(links[rows.size()]);
    rows.push_back(row_view(std::move(cells)));
  }
  Fields fields = table_fields(table.title, headings, rows);
  if (table.left_out > 0) fields["left_out"] = with_separators(table.left_out);
  return fields;
}

std::string render_page(std::string_view body, std::string_view title, Fields fields) {
  const auto add_partial = [&](const std::string& name, const std::string& file) {
    fields.emplace(name + "_part", kainjow::mustache::partial([file] {
                     return std::string(embedded::templates(file + ".html"));
                   }));
  };
  for (const std::string name : {"chart", "dump", "findings", "leaks", "lives", "notes", "pager",
                                 "pin", "site", "table", "timeline", "verdict"})
    add_partial(name, name);
  fields.emplace("title", shown(title));
  const std::string content = render(std::string(body), fields);
  const Views words = words_used_in(content);
  const bool is_served = body == "browser";
  return render("page",
                {{"title", shown(title)},
                 {"body", content},
                 {"has_words", !words.empty()},
                 {"words", words},
                 {"is_served", is_served},
                 {"refreshes", body == "indexing"},
                 {"styles", assets({"page.css", "findings.css", "tables.css", "charts.css"})},
                 {"scripts", assets({"names.js", is_served ? "tree.js" : "charts.js"})}});
}

}  // namespace leakloop::reports
