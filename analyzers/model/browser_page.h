#pragma once

// A request to the heap browser, and its answer.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/model/result.h"
#include "analyzers/model/table.h"

namespace leakloop {

struct BrowserQuery {
  std::string view;  // The path of the URL, without its slash.
  // `name` is a class or an address, and `search` keeps the rows that fit. Each listing has its own
  // `page.KEY` and `sort.KEY`; a plain `page` stands for all that are missing.
  std::map<std::string, std::string> parameters;

  std::string parameter(const std::string& key) const {
    const auto found = parameters.find(key);
    return found == parameters.end() ? "" : found->second;
  }
};

struct BrowserLink {
  std::string view;
  std::string name;
};

struct BrowserCell {
  Datum value;
  std::optional<BrowserLink> link;
  std::optional<std::string> quote;  // A string of the heap, to be shown exactly as it is.
  std::string remark;
  std::vector<std::string> folded;  // Lines that the reader can unfold.
};

struct BrowserRow {
  std::vector<BrowserCell> cells;
  std::optional<BrowserLink> children;  // The page whose rows go below this one.
};

struct Ordering {
  std::string column;
  bool is_descending = false;
};

// One page of a table.
struct Listing {
  std::string key;
  std::string title;
  std::string explanation;
  std::string if_empty = "There are none.";
  std::vector<Column> columns;

  std::vector<std::string> sortable;  // Keys of columns.
  Ordering ordering;
  std::vector<BrowserRow> rows;
  size_t page = 0;  // Counted from zero.
  size_t page_size = 50;
  size_t total = 0;  // Of the rows on all pages.
};

struct BrowserPage {
  std::string heading;
  std::vector<std::string> paragraphs;
  bool is_searchable = false;
  std::vector<Pin> pins;  // Of a loader.
  std::vector<Listing> listings;
  std::optional<Listing> outer;  // Has no rows: it pages the listings themselves.

  // The first page shows one of these. Both belong to the browser.
  const Analysis* analysis = nullptr;
  const RunResult* run = nullptr;
  std::function<BrowserLink(uint32_t node)> link_to;  // For the steps of paths.
  std::string damage;                                 // Of a dump that was read only in part.
};

}  // namespace leakloop
