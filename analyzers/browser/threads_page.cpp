#include <algorithm>

#include <fmt/format.h>

#include "analyzers/browser/cells.h"
#include "analyzers/browser/pages.h"
#include "analyzers/heap/objects.h"
#include "support/text.h"

namespace leakloop::browser {
namespace {

using namespace heap;

BrowserCell name_cell(const OpenHeap& heap, const Thread& thread) {
  return {.value = thread.name.empty() ? "(no name)" : thread.name,
          .link = link_to(heap.graph, thread.node),
          .remark = mark_of(thread)};
}

BrowserCell stack_cell(const Thread& thread) {
  constexpr size_t kMostFrames = 100;  // The thread's own page has all.
  const std::span frames(thread.frames);
  BrowserCell cell{count_of(std::ssize(frames), "frame")};
  for (const StackFrame& frame : frames.first(std::min(frames.size(), kMostFrames)))
    cell.folded.push_back(frame.text());
  if (frames.size() > kMostFrames)
    cell.folded.push_back(fmt::format("and {} more", frames.size() - kMostFrames));
  return cell;
}

}  // namespace

BrowserPage threads_page(const OpenHeap& heap, const BrowserQuery& query) {
  std::vector<const Thread*> threads;
  for (const Origin& origin : heap.roots.all()) {
    if (origin.kind == Origin::Kind::kThread && origin.thread != nullptr)
      threads.push_back(origin.thread);
  }
  // The one that threw comes first, or it could lie pages away.
  std::ranges::stable_sort(threads, {}, [](const Thread* thread) {
    return std::pair(!thread->ran_out_of_memory(), std::string_view(thread->name));
  });
  const auto retained = [&](size_t index) {
    return static_cast<int64_t>(heap.tree.retained_by(threads[index]->node));
  };
  const auto make = [&](size_t index) {
    const Thread& thread = *threads[index];
    return BrowserRow{
        {name_cell(heap, thread),
         stack_cell(thread),
         object_cell(heap, follow_fields(heap.graph, thread.node, "contextClassLoader")),
         {retained(index)}}};
  };
  return {
      .heading = "Threads",
      .is_searchable = true,
      .listings = {list(
          {.key = "threads",
           .columns =
               {{"name"}, {"stack"}, {"context_loader"}, {"retained_bytes", Column::Kind::kBytes}}},
          {.count = threads.size(),
           .make = make,
           .ordering = {"name"},
           .keys = {{"retained_bytes", [&](size_t index) { return SortKey{retained(index)}; }}},
           .name = [&](size_t index) -> std::string_view { return threads[index]->name; }},
          query)}};
}

Listing list_stack(const OpenHeap& heap, const Thread& thread, const BrowserQuery& query) {
  std::map<const StackFrame*, std::vector<NodeId>> locals;
  for (const Origin& origin : heap.roots.all()) {
    if (origin.thread == &thread && origin.frame != nullptr)
      locals[origin.frame].push_back(origin.node);
  }
  // A frame takes a row for each object that it refers to, and only the first names it.
  std::vector<std::pair<const StackFrame*, NodeId>> entries;
  for (const StackFrame& frame : thread.frames) {
    const size_t first = entries.size();
    for (const NodeId node : locals[&frame]) entries.emplace_back(nullptr, node);
    entries.resize(std::max(entries.size(), first + 1));
    entries[first].first = &frame;
  }
  const auto make = [&](size_t index) {
    const auto [frame, node] = entries[index];
    return BrowserRow{{{frame == nullptr ? "" : frame->text()},
                       node == kNull ? BrowserCell{""} : object_cell(heap, node)}};
  };
  return list({.key = "stack",
               .title = "Stack",
               .if_empty = "The dump has no frame of it.",
               .columns = {{"frame"}, {"local_variable"}}},
              {entries.size(), make}, query);
}

}  // namespace leakloop::browser
