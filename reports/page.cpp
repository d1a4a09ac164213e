#include "reports/page.h"

#include <fmt/core.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::embedded {
std::string_view templates(std::string_view name);
}

namespace leakloop::reports {

View shown(std::string_view text) { return printable(text); }

View view_of(const Table& table, const LinkOf& link_of) {
  Views headings;
  for (const Column& column : table.columns) {
    if (column.kind == Column::Kind::kDepth) continue;
    headings.emplace_back(
        Fields{{"text", heading_of(column)}, {"is_number", column.kind != Column::Kind::kText}});
  }
  Views rows;
  for (const std::vector<Datum>& row : table.rows) {
    Views cells;
    for (size_t index = 0; index < row.size(); ++index) {
      const Column& column = table.columns[index];
      if (column.kind == Column::Kind::kDepth) continue;
      const std::string text = format_datum(row[index], column.kind);
      const std::string link = link_of ? link_of(column, text) : "";
      const size_t depth = index + 1 == row.size() ? depth_of(table, row) : 0;
      cells.emplace_back(Fields{{"text", shown(text)},
                                {"link", link.empty() ? View(false) : View(link)},
                                {"depth", depth == 0 ? View(false) : View(std::to_string(depth))},
                                {"is_number", column.kind != Column::Kind::kText}});
    }
    rows.emplace_back(Fields{{"cells", cells}});
  }
  return Fields{
      {"caption", shown(table.title)},
      {"has_caption", !table.title.empty()},
      {"headings", headings},
      {"rows", rows},
      {"left_out", table.left_out > 0 ? View(std::to_string(table.left_out)) : View(false)}};
}

std::string render_page(std::string_view body, std::string_view title, View view) {
  const auto add_partial = [&](const std::string& name, const std::string& file) {
    view.set(name,
             kainjow::mustache::partial([file] { return std::string(embedded::templates(file)); }));
  };
  for (const std::string name :
       {"chart", "findings", "fixes", "sites", "pin", "table", "run", "verdict"}) {
    add_partial(name + "_part", name + ".html");
  }
  add_partial("style_part", "style.css");
  add_partial("body_part", fmt::format("{}.html", body));
  view.set("title", shown(title));
  return kainjow::mustache::mustache(std::string(embedded::templates("page.html"))).render(view);
}

}  // namespace leakloop::reports
