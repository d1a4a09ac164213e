#pragma once

// Searches, sorts and pages rows. Only the rows of the page that is asked for are ever made.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analyzers/model/browser_page.h"
#include "support/regex.h"

namespace leakloop::browser {

// What a person has typed into the search field. Every word must fit, in any case. A word with `*`
// or `?` is a glob on the whole name or on its last parts; any other may stand anywhere in it.
class SearchTerms {
 public:
  explicit SearchTerms(const BrowserQuery& query);

  bool empty() const { return patterns_.empty(); }
  bool fit(std::string_view name) const;
  std::string nothing_matches() const;

 private:
  std::string typed_;
  std::vector<std::unique_ptr<RE2>> patterns_;
};

struct SortKey {
  int64_t number = 0;
  std::string_view text;

  auto operator<=>(const SortKey&) const = default;
};

// Rows that are known by their index.
struct Rows {
  size_t count = 0;
  std::function<BrowserRow(size_t)> make;
  Ordering ordering;  // In which they come. It may name no column.
  std::map<std::string, std::function<SortKey(size_t)>> keys;  // For sorting by other columns.
  std::function<std::string_view(size_t)> name;                // If they can be searched.
};

// Fills in the rows, and all that `listing` says of their order and their pages.
Listing list(Listing listing, const Rows& rows, const BrowserQuery& query);

// The same for a finished table, which is sorted by the column `sorted_by`, largest first. Its
// column "name" moves to the front, and links to that class.
Listing list_classes(const Table& table, const std::string& sorted_by, const BrowserQuery& query);

}  // namespace leakloop::browser
