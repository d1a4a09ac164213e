#include "tests/fuzz/parsers.h"

#include "analyzers/heap/objects.h"
#include "analyzers/leaks/examine.h"
#include "analyzers/trend/growth.h"
#include "analyzers/trend/text_tables.h"
#include "analyzers/views/views.h"
#include "harness/jvm/attach.h"
#include "harness/jvm/class_log.h"
#include "harness/jvm/counter_sampler.h"
#include "harness/jvm/replies.h"
#include "reports/reports.h"
#include "support/text.h"

namespace leakloop::test {
namespace {

template <class Refusal, class Work>
void unless_refused(Work work) {
  try {
    work();
  } catch (const Refusal&) {
    return;
  }
}

void view(const heap::Graph& graph) {
  const heap::Roots roots(graph);
  const heap::DominatorTree tree(graph, roots.nodes());
  views::summary(graph.dump());
  views::loaders(graph, tree, 5);
  views::duplicates(graph, 5);
  views::histogram(graph, tree, views::Grouping::kLoader, 5);
  views::dominators(graph, roots, tree, 5, 3);
  views::paths(graph, roots, "*", {{heap::Strength::kWeak}}, 5);
  for (heap::NodeId node = 1; node < graph.node_limit(); node += 7) {
    heap::instance_fields(graph, node);
  }
}

void hprof(std::string_view bytes) {
  unless_refused<InputError>([&] {
    unless_refused<leakloop::hprof::Damage>([&] {
      const heap::Dump dump("fuzz", bytes, /*partial=*/true);
      const heap::Graph graph(dump);
      reports::json(leaks::analyze(graph, {}));
      leaks::examine(graph, {{"*"}}, nullptr);
      view(graph);
    });
  });
}

void hsperfdata(std::string_view bytes) {
  CounterSampler sampler;
  sampler.next({});
  sampler.next(parse_perf_data(bytes));
}

void attach_replies(std::string_view bytes) {
  unless_refused<AttachError>([&] {
    const std::string text = parse_attach_reply(bytes).text;
    total_loaders(parse_loader_stats(text).value_or(LoaderCounts()));
    parse_metaspace(text);
    parse_heap_used(text);
  });
}

void tables(std::string_view bytes) {
  unless_refused<InputError>([&] {
    trend::Readings readings;
    trend::read_text(bytes, "fuzz", readings);
    trend::put_in_order(readings.snapshots);
    trend::find_growth(readings);
  });
}

void logs(std::string_view bytes) {
  ClassTally tally;
  for (const std::string_view line : lines_of(bytes)) tally.add_line(printable(line));
  tally.multiplying();
  tables(bytes);
}

// The first line is result.json, and the others are samples.jsonl.
void journal(std::string_view bytes) {
  unless_refused<InputError>([&] {
    std::variant<RunResult, Batch> stored = reports::parse_result(take_line(bytes), "fuzz");
    auto* run = std::get_if<RunResult>(&stored);
    while (run != nullptr && !run->targets.empty() && !bytes.empty()) {
      run->targets.front().samples.push_back(reports::parse_sample(take_line(bytes), "fuzz"));
    }
    const auto render = [](const auto& result) {
      reports::json(result);
      reports::html(result);
      reports::markdown(result);
      reports::terminal(result, reports::Colour::kOn);
    };
    std::visit(render, stored);
    if (run == nullptr) return;
    reports::csv(*run);
    reports::junit({"fuzz", {{"", *run}}});
    reports::html(compare(*run, *run));
  });
}

}  // namespace

const std::map<std::string_view, Parser>& fuzzed_parsers() {
  // Histograms and loader tables have one reader, and differ in their seeds.
  static const std::map<std::string_view, Parser> kParsers{
      {"hprof", hprof},       {"hsperfdata", hsperfdata}, {"attach-replies", attach_replies},
      {"histograms", tables}, {"loader-tables", tables},  {"logs", logs},
      {"journal", journal},
  };
  return kParsers;
}

}  // namespace leakloop::test
