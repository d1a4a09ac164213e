#include "tests/fuzz/parsers.h"

#include <sys/mman.h>

#include <array>

#include "analyzers/browser/contents.h"
#include "analyzers/classes/class_path.h"
#include "analyzers/classes/sites.h"
#include "analyzers/classes/source_map.h"
#include "analyzers/heap/objects.h"
#include "analyzers/limits/ageing.h"
#include "analyzers/limits/schedules.h"
#include "analyzers/limits/size_bound.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/objects/examine.h"
#include "analyzers/objects/one_dump.h"
#include "analyzers/pins/testimony.h"
#include "analyzers/trend/growth.h"
#include "analyzers/trend/text_tables.h"
#include "analyzers/verdict/planner.h"
#include "analyzers/verdict/verdict.h"
#include "analyzers/views/views.h"
#include "harness/jvm/attach.h"
#include "harness/jvm/class_log.h"
#include "harness/jvm/counter_sampler.h"
#include "harness/jvm/replies.h"
#include "harness/os/containers.h"
#include "harness/os/descriptors.h"
#include "harness/scenario/known_leaks.h"
#include "harness/scenario/scenario.h"
#include "harness/suite/channel.h"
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

// One generation for each loader of the dump.
Lives lives_in(const heap::Graph& graph) {
  Lives lives;
  Turnover turnover;
  for (const heap::Loader& loader : graph.loaders()) {
    if (loader.node == heap::kNull) continue;
    const int number = static_cast<int>(turnover.born.size()) + 1;
    turnover.born.push_back({number, std::to_string(number), graph.type_of(loader.node).name,
                             number, 0, std::ssize(loader.classes)});
  }
  lives.replay(turnover);
  return lives;
}

void hprof(std::string_view bytes) {
  unless_refused<InputError>([&] {
    unless_refused<leakloop::hprof::Damage>([&] {
      const heap::Dump dump("fuzz", bytes, /*partial=*/true);
      const heap::Graph graph(dump);
      Analysis analysis = loaders::analyze(graph, {});
      objects::complete_analysis(graph, {}, analysis);
      reports::json(analysis);
      for (heap::NodeId node = 1; node < graph.node_limit(); ++node)
        browser::contents_of(graph, node, 10);
      loaders::examine(graph, lives_in(graph), {});
      // With no tallies before it, every holder of the dump has grown.
      const std::array before{DumpFindings{.objects = ObjectFindings()}};
      objects::examine(graph, loaders::old_loaders_of(graph), before, {});
      view(graph);
    });
  });
}

// Follows each method as the search for limits does, with any field of an object as the holder.
// The dump is empty, so only constants have values.
void read_limits(const classes::ClassFile& file) {
  using namespace std::string_view_literals;
  static const heap::Dump kDump(
      "empty", "JAVA PROFILE 1.0.2\0\0\0\0\10\0\0\0\0\0\0\0\0\14\0\0\0\0\0\0\0\0"sv,
      /*partial=*/true);
  static const heap::Graph kGraph(kDump);
  classes::LoadedClasses files(kGraph, {});
  limits::Code code(kGraph, files);
  const limits::Values values(code, heap::kBootLoader, {});
  const auto link = [&](const classes::CallSite& site) -> classes::MethodRef {
    const auto callee =
        std::ranges::find(file.methods, site.call.member.name, &classes::Method::name);
    return {&file, callee == file.methods.end() ? nullptr : &*callee};
  };
  for (const classes::Method& method : file.methods) {
    const limits::Reading reading(code.walk({&file, &method}, link), [](const classes::Term& term) {
      return term.member.type.starts_with('L');
    });
    classes::refers_to(file, method, "listeners", "Ljava/util/List;");
    limits::SizeBounds(values, reading, 0).of_additions();
    limits::schedules_in(values, reading.walk());
    const std::array readings{&reading};
    for (const limits::Use& use : reading.uses()) {
      if (use.removes()) limits::Ageing(values, reading, readings).after_sweep(use, {});
    }
  }
}

void class_file(std::string_view bytes) {
  unless_refused<leakloop::hprof::Damage>([&] {
    const classes::ClassFile file = classes::parse_class_file(bytes);
    static constexpr std::array<std::string_view, 2> kCalls{"java.lang.Thread.start", "*.add*"};
    classes::SiteRanking ranking({.culprit = std::string(file.name),
                                  .field = "com.acme.Host.listeners",
                                  .field_use = classes::FieldUse::kFilledOrAsked,
                                  .thread_name = "worker-1",
                                  .calls = kCalls});
    ranking.add(file);
    ranking.best();
    read_limits(file);
  });
  classes::source_line_of({.source_map = bytes}, 25);
  classes::location_of(bytes);
}

void archive(std::string_view bytes) {
  unless_refused<InputError>([&] {
    classes::Archive(bytes).read("com/acme/greeter/Greeter.class", classes::kMostClassBytes);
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
    const LoaderTable table = parse_loader_stats(text).value_or(LoaderTable());
    total_loaders(table.counts);
    Lives().follow({.alive = table.loaders}, {});
    parse_metaspace(text);
    parse_heap_used(text);
    parse_idle_threads(text);
    parse_thread_ids(text);
    parse_histogram(text);
  });
}

// What the witness, the agent of a test JVM and the kernel have to say.
void messages(std::string_view bytes) {
  for (const Frame& frame : pins::parse_witnessed_stack(bytes)) {
    frame.text();
    frame.file_in_package();
  }
  suite::parse_turn(bytes);
  container_named_in(bytes);
  memory_limit_in("/dev/null", bytes);
}

void scenario(std::string_view bytes) {
  const Descriptor file(memfd_create("scenario", MFD_CLOEXEC));
  write_all(file, bytes, "scenario");
  unless_refused<InputError>([&] { cells_of(load_scenario(path_of(file), {})); });
  unless_refused<InputError>([&] { read_known_leaks(path_of(file)); });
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
      run->targets.front().samples.push_back(
          reports::parse_journal_line<Sample>(take_line(bytes), "fuzz"));
      reports::csv_row(run->targets.front().samples.back(), {"fuzz"});
    }
    const auto render = [](const auto& result) {
      reports::json(result);
      reports::html(result);
      reports::markdown(result);
      reports::terminal(result, reports::Colour::kOn);
    };
    std::visit(render, stored);
    if (run == nullptr) return;
    const Batch batch{"fuzz", {{"", *run}}};
    reports::junit(batch);
    reports::sarif(reports::annotated(batch));
    reports::html(compare(*run, *run), {"fuzz", "fuzz"}, {"fuzz", "fuzz"});
  });
}

// Lines of the three journals, in any order, as a run that is resumed judges them.
void evidence(std::string_view bytes) {
  unless_refused<InputError>([&] {
    verdict::Evidence known("fuzz", 0, 3);
    for (const std::string_view line : lines_of(bytes)) {
      if (contains(line, "post_mortem")) {
        known.add(reports::parse_journal_line<DumpFindings>(line, "fuzz"));
      } else if (contains(line, "in_pause")) {
        known.lives.replay(reports::parse_journal_line<Turnover>(line, "fuzz"));
      } else {
        known.add(reports::parse_journal_line<Sample>(line, "fuzz"));
      }
    }
    for (const verdict::Mode mode : {verdict::Mode::kTrend, verdict::Mode::kStrict}) {
      const verdict::Policy policy{.mode = mode, .budgets = {{"heap", 0}}};
      verdict::next_step(known, policy);
      verdict::judge(known, policy);
      known.shortage = Shortage::kMetaspace;
    }
  });
}

}  // namespace

const std::map<std::string_view, Parser>& fuzzed_parsers() {
  // Histograms and loader tables have one reader, and differ in their seeds.
  static const std::map<std::string_view, Parser> kParsers{
      {"hprof", hprof},       {"hsperfdata", hsperfdata}, {"attach-replies", attach_replies},
      {"histograms", tables}, {"loader-tables", tables},  {"logs", logs},
      {"journal", journal},   {"evidence", evidence},     {"class-file", class_file},
      {"archive", archive},   {"messages", messages},     {"scenario", scenario},
  };
  return kParsers;
}

}  // namespace leakloop::test
