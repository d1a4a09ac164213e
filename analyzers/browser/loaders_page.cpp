#include <algorithm>

#include <fmt/format.h>

#include "analyzers/browser/cells.h"
#include "analyzers/browser/pages.h"
#include "support/text.h"

namespace leakloop::browser {
namespace {

using namespace heap;
using enum Column::Kind;

constexpr const char* kStale =
    "A loader is stale if its host has closed, stopped or disposed of it, so it should be gone. "
    "One that is stale and strongly held has probably leaked. Many types of loader bear no such "
    "mark.";
constexpr const char* kWorld =
    "World bytes are what a loader, its classes and their instances retain together. That can be "
    "more than the loader object retains alone. A loader that is not strongly held retains "
    "nothing.";

struct Group {
  std::string name;
  std::vector<LoaderId> members;
  int64_t pinned = 0;
};

int64_t pin_count(const OpenHeap& heap, LoaderId loader) {
  const auto holdings = heap.holdings_by_loader.find(static_cast<int>(index_of(loader)));
  return holdings == heap.holdings_by_loader.end() ? 0 : std::ssize(holdings->second);
}

int64_t count_pinned(const OpenHeap& heap, const std::vector<LoaderId>& loaders) {
  return std::ranges::count_if(loaders,
                               [&](LoaderId loader) { return pin_count(heap, loader) > 0; });
}

std::optional<int> generation_of(const OpenHeap& heap, LoaderId loader) {
  const auto found = heap.generations_by_loader.find(static_cast<int>(index_of(loader)));
  return found == heap.generations_by_loader.end() ? std::nullopt : std::optional(found->second);
}

// The families with the most pinned loaders come first.
std::vector<Group> groups_of(const OpenHeap& heap) {
  std::vector<Group> groups;
  for (const loaders::LoaderFamily& family : heap.families.all()) {
    groups.push_back({family.name, family.members, count_pinned(heap, family.members)});
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) {
    return std::pair(group.pinned, group.members.size());
  });
  Group& rest = groups.emplace_back();
  rest.name = "The JVM's own loaders, and those of single call sites";
  for (uint32_t index = 0; index < heap.graph.loaders().size(); ++index) {
    if (heap.families.of(LoaderId{index}) == nullptr) rest.members.push_back(LoaderId{index});
  }
  return groups;
}

// A family whose name fits keeps all its loaders.
void keep_what_fits(const OpenHeap& heap, const SearchTerms& terms, std::vector<Group>& groups) {
  for (Group& group : groups) {
    if (terms.fit(group.name)) continue;
    std::erase_if(group.members,
                  [&](LoaderId loader) { return !terms.fit(heap.loader_texts[index_of(loader)]); });
    group.pinned = count_pinned(heap, group.members);
  }
  std::erase_if(groups, [](const Group& group) { return group.members.empty(); });
}

Listing list_members(const OpenHeap& heap, size_t number, Group& group, const BrowserQuery& query) {
  std::vector<LoaderId>& members = group.members;
  std::ranges::stable_sort(members, std::greater(), [&](LoaderId loader) {
    return heap.loader_seniority[index_of(loader)];
  });
  const auto totals = [&](size_t index) { return heap.loader_totals[index_of(members[index])]; };
  const auto make = [&](size_t index) {
    const LoaderId loader = members[index];
    const NodeId node = heap.graph.loader(loader).node;
    BrowserCell name = node == kNull ? BrowserCell{views::loader_name(heap.graph, loader)}
                                     : object_cell(heap, node);
    if (const std::optional<int> generation = generation_of(heap, loader))
      name.remark = fmt::format("of iteration {}", *generation);
    return BrowserRow{{name,
                       {static_cast<int64_t>(index + 1)},
                       {views::state_of(heap.graph, heap.tree, loader)},
                       {pin_count(heap, loader)},
                       {totals(index).classes},
                       {totals(index).instances},
                       {totals(index).retained}}};
  };
  return list(
      {.key = fmt::format("family{}", number),
       .title = group.name,
       .explanation = count_of(std::ssize(members), "loader") +
                      (group.pinned > 0 ? fmt::format(", {} with pins.", group.pinned) : "."),
       .columns = {{"loader"},
                   {"order", kCount},
                   {"held"},
                   {"pins", kCount},
                   {"classes", kCount},
                   {"instances", kCount},
                   {"world_bytes", kBytes}},
       .page_size = 10},
      {.count = members.size(),
       .make = make,
       .ordering = {"order"},
       .keys = {{"pins", [&](size_t index) { return SortKey{pin_count(heap, members[index])}; }},
                {"classes", [&](size_t index) { return SortKey{totals(index).classes}; }},
                {"instances", [&](size_t index) { return SortKey{totals(index).instances}; }},
                {"world_bytes", [&](size_t index) { return SortKey{totals(index).retained}; }}}},
      query);
}

}  // namespace

BrowserPage loaders_page(const OpenHeap& heap, const BrowserQuery& query) {
  BrowserPage page{
      .heading = "Class loaders",
      .paragraphs =
          {"A family is the loaders that loaded the same thing. Its oldest loader comes first.",
           kStale, kWorld},
      .is_searchable = true};
  const SearchTerms terms(query);
  std::vector<Group> groups = groups_of(heap);
  if (!terms.empty()) keep_what_fits(heap, terms, groups);
  const auto add_listing = [&](size_t index) {
    page.listings.push_back(list_members(heap, index + 1, groups[index], query));
    return BrowserRow();
  };
  page.outer = list({.key = "families", .if_empty = terms.nothing_matches(), .page_size = 10},
                    {groups.size(), add_listing}, query);
  return page;
}

void describe_loader(const OpenHeap& heap, LoaderId loader, BrowserPage& page) {
  const views::LoaderTotals& totals = heap.loader_totals[index_of(loader)];
  const std::optional<int> generation = generation_of(heap, loader);
  page.paragraphs.push_back(fmt::format(
      "{}{}It has {} with {}. Its world, which is the loader with all of those, retains {}.",
      generation ? fmt::format("It is of iteration {}. ", *generation) : "",
      heap.families.is_stale(loader)
          ? "It is stale: its host has closed, stopped or disposed of it. "
          : "",
      count_of(totals.classes, "class"), count_of(totals.instances, "instance"),
      format_bytes(static_cast<double>(totals.retained))));
  const auto index = static_cast<int>(index_of(loader));
  if (!heap.holdings_by_loader.contains(index)) return;
  for (const Holding* holding : heap.holdings_by_loader.at(index)) {
    Pin& pin = page.pins.emplace_back(holding->pin);
    pin.root = holding->paths.at(index).root;
    pin.path = holding->paths.at(index).steps;
  }
}

}  // namespace leakloop::browser
