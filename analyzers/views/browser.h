#pragma once

#include <map>
#include <optional>
#include <string>

#include "analyzers/leaks/trail.h"
#include "analyzers/model/browser_page.h"
#include "analyzers/views/views.h"

namespace leakloop::views {

// The pages of `leakloop serve`. What is slow is computed once, at the start.
class Browser {
 public:
  explicit Browser(const heap::Dump& dump);

  struct Query {
    std::string view;  // "", "histogram", "loaders", "duplicates", "dominators", "class", "object"
    std::string name;  // Of the class, or the address of the object.
    std::string search;  // Keeps the rows that hold this text.
    size_t page = 0;
  };

  // Empty if there is no such page. Calls must not overlap.
  std::optional<BrowserPage> page(const Query& query);

 private:
  Table instances(const Query& query) const;
  Table dominated_by(heap::DominatorTree::Place place, const Query& query) const;
  Tables object(heap::NodeId node, const Query& query);
  Table fields(heap::NodeId node, size_t page) const;
  Table referrers(heap::NodeId node, size_t page);
  Table path(heap::NodeId node);
  std::string describe(heap::NodeId node) const;

  heap::Graph graph_;
  heap::Roots roots_;
  heap::DominatorTree tree_;
  heap::Search search_;
  leaks::TrailFinder trails_;
  Bitmap all_nodes_;
  std::map<std::string, Tables> prepared_;
};

}  // namespace leakloop::views
