// The pages of the heap browser. Everything on them is a link or a form, so each has a URL.

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "reports/finding_views.h"
#include "reports/reports.h"
#include "reports/wording.h"

namespace leakloop::reports {
namespace {

class PageRenderer {
 public:
  explicit PageRenderer(const BrowserQuery& query) : query_(query) {}

  std::string url(const BrowserLink& link) const {
    BrowserQuery other{link.view, {{"token", query_.parameter("token")}}};
    if (!link.name.empty()) other.parameters["name"] = link.name;
    return url(other);
  }

  View view_of(const Listing& listing) const {
    Views headings;
    for (const Column& column : listing.columns) headings.emplace_back(heading_of(listing, column));
    Views rows;
    for (const BrowserRow& row : listing.rows) {
      std::vector<Fields> cells;
      cells.reserve(row.cells.size());
      for (const BrowserCell& cell : row.cells)
        cells.push_back(cell_of(cell, listing.columns[cells.size()]));
      const auto& children = row.children;
      rows.push_back(row_view(std::move(cells), children ? View(url(*children)) : View(false)));
    }
    Fields fields = table_fields(listing.title, headings, rows);
    fields["explanation"] = shown_unless_empty(listing.explanation);
    fields["if_empty"] = shown(listing.if_empty);
    fields["anchor"] = listing.key;
    fields["pager"] = pager_of(listing);
    return fields;
  }

  View pager_of(const Listing& listing) const {
    if (listing.total <= listing.page_size) return false;
    const size_t last = (listing.total - 1) / listing.page_size;
    const auto link = [&](bool is_possible, size_t page) {
      return is_possible ? View(changed(listing, {{"page.", std::to_string(page + 1)}}))
                         : View(false);
    };
    const auto number = [](size_t value) { return with_separators(static_cast<int64_t>(value)); };
    const size_t begin = listing.page * listing.page_size;
    return Fields{{"range", fmt::format("{} to {} of {}", number(begin + 1),
                                        number(std::min(listing.total, begin + listing.page_size)),
                                        number(listing.total))},
                  {"first", link(listing.page > 0, 0)},
                  {"previous", link(listing.page > 0, listing.page - 1)},
                  {"next", link(listing.page < last, listing.page + 1)},
                  {"last", link(listing.page < last, last)}};
  }

 private:
  static std::string url(const BrowserQuery& query) {
    std::string text = "/" + url_encoded(query.view);
    for (char separator = '?'; const auto& [key, value] : query.parameters)
      text += fmt::format("{}{}={}", std::exchange(separator, '&'), url_encoded(key),
                          url_encoded(value));
    return text;
  }

  // This page, with other parameters for one of its listings.
  std::string changed(const Listing& listing,
                      const std::map<std::string, std::string>& changes) const {
    BrowserQuery other = query_;
    for (const auto& [prefix, value] : changes) other.parameters[prefix + listing.key] = value;
    return url(other) + "#" + listing.key;
  }

  // The first click sorts sizes and counts with the largest first, and names from A to Z.
  Fields heading_of(const Listing& listing, const Column& column) const {
    Fields fields = heading_fields(column);
    if (std::ranges::count(listing.sortable, column.key) == 0) return fields;
    const Ordering& now = listing.ordering;
    const bool is_sorted = now.column == column.key;
    const bool will_descend = is_sorted ? !now.is_descending : column.kind != Column::Kind::kText;
    fields["link"] =
        changed(listing, {{"sort.", (will_descend ? "-" : "") + column.key}, {"page.", "1"}});
    if (is_sorted) fields["sorted"] = now.is_descending ? "descending" : "ascending";
    return fields;
  }

  Fields cell_of(const BrowserCell& cell, const Column& column) const {
    Fields fields = cell_fields(cell.value, column);
    if (cell.link) fields["link"] = url(*cell.link);
    if (cell.quote) fields["quoted"] = Fields{{"quote", shown_exactly(*cell.quote)}};
    fields["remark"] = shown_unless_empty(cell.remark);
    fields["is_folded"] = !cell.folded.empty();
    Views lines;
    for (const std::string& line : cell.folded) lines.push_back(shown(line));
    fields["folded"] = lines;
    return fields;
  }

  const BrowserQuery& query_;
};

// A new search starts on the first page, and keeps all else that was chosen.
Views parameters_to_keep(const BrowserQuery& query) {
  Views kept;
  for (const auto& [key, value] : query.parameters) {
    if (key != "search" && !key.starts_with("page"))
      kept.emplace_back(Fields{{"key", shown(key)}, {"value", shown(value)}});
  }
  return kept;
}

}  // namespace

std::string html(const BrowserPage& page, const BrowserQuery& query) {
  constexpr std::array<std::pair<const char*, const char*>, 6> kMenu{
      {{"", "Findings"},
       {"loaders", "Loaders"},
       {"threads", "Threads"},
       {"histogram", "Classes"},
       {"duplicates", "Duplicates"},
       {"dominators", "Dominators"}}};
  const PageRenderer renderer(query);
  const ObjectUrl url_of = [&](uint32_t node) { return renderer.url(page.link_to(node)); };
  Fields fields;
  if (page.run != nullptr) fields = fields_of(*page.run, url_of);
  if (page.analysis != nullptr) fields = fields_of(*page.analysis, url_of);
  Views menu;
  for (const auto& [view, label] : kMenu) {
    menu.emplace_back(Fields{{"url", renderer.url(BrowserLink{view})},
                             {"label", label},
                             {"is_current", query.view == view}});
  }
  Views paragraphs;
  for (const std::string& paragraph : page.paragraphs) paragraphs.push_back(shown(paragraph));
  Views pins;
  for (const Pin& pin : page.pins) {
    pins.push_back(view_of(pin, url_of));
    pins.back().set("headline", shown(headline_of(pin)));
  }
  Views tables;
  for (const Listing& listing : page.listings) tables.push_back(renderer.view_of(listing));
  const bool lacks_listings = page.outer && page.outer->total == 0;
  fields.insert(
      {{"menu", menu},
       {"paragraphs", paragraphs},
       {"has_pins", !pins.empty()},
       {"own_pins", pins},
       {"tables", tables},
       {"outer_pager", page.outer ? renderer.pager_of(*page.outer) : View(false)},
       {"nothing", lacks_listings ? shown(page.outer->if_empty) : View(false)},
       {"is_searchable", page.is_searchable},
       {"kept", parameters_to_keep(query)},
       {"warning", shown_unless_empty(page.damage.empty()
                                          ? ""
                                          : text_of({.remark = remark::DamagedDump{page.damage}}))},
       {"search", shown(query.parameter("search"))}});
  return render_page("browser", page.heading, std::move(fields));
}

std::string html_while_indexing(std::string_view stage, double done) {
  return render_page("indexing", "Indexing",
                     {{"stage", shown(stage)}, {"percent", fmt::format("{:.0f}", 100 * done)}});
}

}  // namespace leakloop::reports
