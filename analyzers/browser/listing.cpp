#include "analyzers/browser/listing.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "support/text.h"

namespace leakloop::browser {
namespace {

// Sorting more than this would make a page slow, so longer lists only reverse.
constexpr size_t kMostSorted = 250'000;

// Brackets stand for themselves, as in "byte[]". A slash also finds a dot, as in a file's path.
std::string pattern_for(const std::string& word) {
  std::string pattern;
  for (const char c : word) {
    if (c == '*' || c == '?') {
      pattern += c == '*' ? ".*" : ".";
    } else {
      pattern += c == '/' ? "[./]" : RE2::QuoteMeta(std::string(1, c));
    }
  }
  const bool is_glob = word.find_first_of("*?") != std::string::npos;
  return is_glob ? fmt::format("(?:^|[.$ (]){}(?:$|[ )])", pattern) : pattern;
}

size_t page_asked_for(const Listing& listing, const BrowserQuery& query) {
  std::string number = query.parameter("page." + listing.key);
  if (number.empty()) number = query.parameter("page");
  const auto pages =
      static_cast<int64_t>((listing.total + listing.page_size - 1) / listing.page_size);
  const int64_t asked = std::strtoll(number.c_str(), nullptr, 10);
  return static_cast<size_t>(std::clamp<int64_t>(asked, 1, std::max<int64_t>(pages, 1)) - 1);
}

// A minus before the column's key asks for the largest first.
Ordering ordering_asked_for(const Listing& listing, const Rows& rows, const BrowserQuery& query) {
  const std::string asked = query.parameter("sort." + listing.key);
  const Ordering ordering{asked.substr(asked.starts_with('-') ? 1 : 0), asked.starts_with('-')};
  return std::ranges::count(listing.sortable, ordering.column) > 0 ? ordering : rows.ordering;
}

// The places from `begin` to `end` of `count` rows, as they would be after sorting.
std::vector<size_t> sorted_places(size_t count, const std::function<SortKey(size_t)>& key_of,
                                  bool is_descending, size_t begin, size_t end) {
  using Keyed = std::pair<SortKey, size_t>;
  std::vector<Keyed> keyed;
  keyed.reserve(count);
  for (size_t place = 0; place < count; ++place) keyed.emplace_back(key_of(place), place);
  const auto comes_first = [&](const Keyed& a, const Keyed& b) {
    const auto order = is_descending ? b.first <=> a.first : a.first <=> b.first;
    return order == 0 ? a.second < b.second : order < 0;
  };
  const auto first = keyed.begin() + static_cast<ptrdiff_t>(begin);
  const auto last = keyed.begin() + static_cast<ptrdiff_t>(end);
  if (begin > 0) std::nth_element(keyed.begin(), first, keyed.end(), comes_first);
  std::partial_sort(first, last, keyed.end(), comes_first);
  std::vector<size_t> places;
  for (const Keyed& each : std::span(first, last)) places.push_back(each.second);
  return places;
}

SortKey key_of(const Datum& datum) {
  if (const auto* text = std::get_if<std::string>(&datum)) return {.text = *text};
  return {std::get<int64_t>(datum)};
}

}  // namespace

SearchTerms::SearchTerms(const BrowserQuery& query) : typed_(trimmed(query.parameter("search"))) {
  constexpr size_t kMostBytes = 500;
  RE2::Options options(RE2::Latin1);  // Neither the words nor the names need be valid UTF-8.
  options.set_case_sensitive(false);
  std::istringstream words(typed_.substr(0, kMostBytes));
  for (std::string word; words >> word;)
    patterns_.push_back(std::make_unique<RE2>(pattern_for(word), options));
}

bool SearchTerms::fit(std::string_view name) const {
  return std::ranges::all_of(patterns_,
                             [&](const auto& each) { return partial_match(name, *each); });
}

std::string SearchTerms::nothing_matches() const {
  return fmt::format("Nothing matches \"{}\".", typed_);
}

Listing list(Listing listing, const Rows& rows, const BrowserQuery& query) {
  const SearchTerms terms(query);
  const bool is_searched = rows.name && !terms.empty();
  std::vector<size_t> found;
  for (size_t index = 0; is_searched && index < rows.count; ++index) {
    if (terms.fit(rows.name(index))) found.push_back(index);
  }
  if (is_searched) listing.if_empty = terms.nothing_matches();
  const auto index_at = [&](size_t place) { return is_searched ? found[place] : place; };
  listing.total = is_searched ? found.size() : rows.count;

  if (!rows.ordering.column.empty()) listing.sortable.push_back(rows.ordering.column);
  for (const auto& [column, key] : rows.keys) {
    if (listing.total <= kMostSorted) listing.sortable.push_back(column);
  }
  const Ordering& ordering = listing.ordering = ordering_asked_for(listing, rows, query);
  listing.page = page_asked_for(listing, query);
  const size_t begin = listing.page * listing.page_size;
  const size_t end = std::min(listing.total, begin + listing.page_size);

  std::vector<size_t> places;
  if (ordering.column == rows.ordering.column) {
    const bool is_reversed = ordering.is_descending != rows.ordering.is_descending;
    for (size_t place = begin; place < end; ++place)
      places.push_back(is_reversed ? listing.total - 1 - place : place);
  } else {
    const auto& key = rows.keys.at(ordering.column);
    places = sorted_places(
        listing.total, [&](size_t place) { return key(index_at(place)); }, ordering.is_descending,
        begin, end);
  }
  for (const size_t place : places) listing.rows.push_back(rows.make(index_at(place)));
  return listing;
}

Listing list_classes(const Table& table, const std::string& sorted_by, const BrowserQuery& query) {
  const auto name_column = static_cast<size_t>(
      std::ranges::find(table.columns, "name", &Column::key) - table.columns.begin());
  const auto name_of = [&](size_t index) -> const std::string& {
    return std::get<std::string>(table.rows[index][name_column]);
  };
  Listing listing{.key = table.key, .columns = {table.columns[name_column]}};
  Rows rows{.count = table.rows.size(), .ordering = {sorted_by, true}, .name = name_of};
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (column != name_column) listing.columns.push_back(table.columns[column]);
    rows.keys[table.columns[column].key] = [&, column](size_t index) {
      return key_of(table.rows[index][column]);
    };
  }
  rows.make = [&](size_t index) {
    BrowserRow row{{{name_of(index), BrowserLink{"class", name_of(index)}}}};
    for (size_t column = 0; column < table.columns.size(); ++column) {
      if (column != name_column) row.cells.push_back({table.rows[index][column]});
    }
    return row;
  };
  return list(std::move(listing), rows, query);
}

}  // namespace leakloop::browser
