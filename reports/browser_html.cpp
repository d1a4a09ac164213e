#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "reports/page.h"
#include "reports/reports.h"

namespace leakloop::reports {
namespace {

std::string url_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool is_plain = std::isalnum(c) != 0 || c == '.' || c == '_';
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

}  // namespace

std::string html(const BrowserPage& page, const BrowserPlace& place) {
  const auto url = [&](std::string_view view, std::string_view name) {
    return fmt::format("/{}?token={}{}{}", url_encoded(view), place.token,
                       name.empty() ? "" : "&name=", url_encoded(name));
  };
  const auto url_of_page = [&](size_t number) {
    return fmt::format("{}&search={}&page={}", url(place.view, place.name),
                       url_encoded(place.search), number + 1);
  };
  Views tables;
  for (const Table& table : page.tables) {
    tables.push_back(
        view_of(table, [&](const Column& column, const std::string& text) -> std::string {
          static const RE2 kAddress(" @ (0x[0-9a-f]+)$", RE2::Latin1);
          const bool names_classes = table.key == "histogram" || table.key == "duplicates";
          if (names_classes) return column.key == "name" ? url("class", text) : "";
          std::string address;
          return RE2::PartialMatch(text, kAddress, &address) ? url("object", address) : "";
        }));
  }
  Views menu;
  for (const std::string view : {"", "histogram", "loaders", "duplicates", "dominators"}) {
    menu.emplace_back(Fields{{"url", url(view, "")}, {"label", view.empty() ? "summary" : view}});
  }
  const bool has_more =
      std::ranges::any_of(page.tables, [](const Table& table) { return table.left_out > 0; });
  return render_page(
      "browser", page.heading,
      Fields{{"menu", menu},
             {"tables", tables},
             {"is_searchable", page.is_searchable},
             {"token", place.token},
             {"search", shown(place.search)},
             {"previous", place.page > 0 ? View(url_of_page(place.page - 1)) : View(false)},
             {"next", has_more ? View(url_of_page(place.page + 1)) : View(false)}});
}

}  // namespace leakloop::reports
