// `analyze`, `inspect` and `serve`.

#include <map>

#include "analyzers/loaders/examine.h"
#include "analyzers/objects/one_dump.h"
#include "analyzers/suite/assertion.h"
#include "analyzers/views/views.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/os/terminal.h"
#include "harness/scenario/units.h"
#include "harness/serve/server.h"
#include "harness/store/stored_run.h"
#include "support/error.h"
#include "support/parallel.h"

namespace leakloop::cli {
namespace {

// The dump is never freed. The process is about to end, and taking the tables of a hundred thousand
// classes apart would only delay that.
const heap::Dump& open_dump(const DumpOptions& options) {
  set_thread_count(options.threads);
  if (!options.max_memory.empty()) {
    set_memory_budget(static_cast<size_t>(std::max<int64_t>(1, parse_bytes(options.max_memory))));
  }
  show_analysis_progress();
  static const heap::Dump* const kDump = heap::Dump::open(options.file, options.partial).release();
  return *kDump;
}

std::vector<heap::Strength> strengths_of(const std::vector<std::string>& names) {
  using enum heap::Strength;
  const std::map<std::string, heap::Strength> strengths{
      {"soft", kSoft}, {"weak", kWeak}, {"final", kFinal}, {"phantom", kPhantom}};
  std::vector<heap::Strength> chosen;
  for (const auto& [name, strength] : strengths) {
    if (std::ranges::count(names, name) + std::ranges::count(names, "all") > 0)
      chosen.push_back(strength);
  }
  return chosen;
}

classes::CodePlaces code_places_of(const CodeOptions& options) {
  classes::CodePlaces code{{options.sources.begin(), options.sources.end()},
                           {options.class_path.begin(), options.class_path.end()}};
  for (const fs::path& folder : code.sources) {
    if (!fs::is_directory(folder))
      throw InputError("--sources {}: there is no such folder", folder.string());
  }
  for (const fs::path& entry : code.class_path) {
    if (!fs::exists(entry))
      throw InputError("--classpath {}: there is no such jar or folder", entry.string());
  }
  if (code.sources.empty()) code.sources.emplace_back(".");
  return code;
}

Analysis analysis_of(const heap::Graph& graph, const AnalyzeOptions& options,
                     const classes::CodePlaces& code) {
  if (std::optional<Analysis> explained =
          options.loaders.empty() ? suite::explain_assertion(graph, code) : std::nullopt)
    return std::move(*explained);
  Analysis analysis = loaders::analyze(graph, options.loaders, code);
  objects::complete_analysis(graph, code, analysis);
  return analysis;
}

views::Tables make_view(const heap::Dump& dump, const InspectOptions& options) {
  const std::string& view = options.view;
  const size_t top = row_limit(options.top, options.dump.json && view != "dominators");
  views::Grouping grouping = views::Grouping::kClass;
  if (options.by == "package") grouping = views::Grouping::kPackage;
  if (options.by == "loader") grouping = views::Grouping::kLoader;
  if (view == "summary") return views::summary(dump);
  if (view == "histogram" && options.shallow) return views::shallow_histogram(dump, grouping, top);

  const heap::Graph graph(dump);
  if (view == "duplicates") return views::duplicates(graph, top);
  const heap::Roots roots(graph);
  if (view == "paths") {
    return views::paths(graph, roots, options.class_name, strengths_of(options.follow), top);
  }
  const heap::DominatorTree tree(graph, roots.nodes());
  if (view == "loaders") return views::loaders(graph, tree, top);
  if (view == "histogram") return views::histogram(graph, tree, grouping, top);
  return views::dominators(graph, roots, tree, top, options.depth);
}

}  // namespace

int analyze(const AnalyzeOptions& options) {
  for (const std::string* file : {&options.html, &options.sarif, &options.code_quality}) {
    if (!file->empty()) check_writable(*file);
  }
  const classes::CodePlaces code = code_places_of(options.code);
  const heap::Dump& dump = open_dump(options.dump);
  const heap::Graph graph(dump);
  const Analysis analysis = analysis_of(graph, options, code);
  print_result(analysis, options.dump.json);
  if (!options.html.empty()) replace_file(options.html, reports::html(analysis));
  if (!options.sarif.empty())
    replace_file(options.sarif, reports::sarif({analysis.leaks, analysis.file}));
  if (!options.code_quality.empty())
    replace_file(options.code_quality, reports::code_quality({analysis.leaks, analysis.file}));
  return exit_code(outcome_of(analysis));
}

int serve(const ServeOptions& options) {
  const classes::CodePlaces code = code_places_of(options.code);
  DumpOptions source = options.dump;
  std::optional<browser::RecordedRun> recorded;
  if (fs::is_directory(source.file)) {
    RunResult run = read_one_run(source.file);
    KeptDump kept = newest_kept_dump(source.file, run, options.target);
    source.file = kept.file;
    if (kept.findings) recorded = {std::move(run), std::move(*kept.findings)};
  } else if (!options.target.empty()) {
    throw InputError("--target goes only with a run folder");
  }
  const auto open = [&] {
    return std::make_unique<browser::OpenHeap>(open_dump(source), code, std::move(recorded));
  };
  serve_until_interrupted(open, options.port, [](const std::string& url) {
    print(url + "\n");
    tell("Whoever has this URL on this machine can read the heap. Ctrl-C ends it.");
  });
  return 0;
}

int inspect(const InspectOptions& options) {
  if ((options.view == "paths") == options.class_name.empty()) {
    throw InputError("a class name goes with the view \"paths\", and only with it");
  }
  const heap::Dump& dump = open_dump(options.dump);
  const hprof::Catalog& catalog = dump.catalog();
  const views::Tables tables = make_view(dump, options);
  if (catalog.dumps_in_file > 1) {
    tell(fmt::format("The file holds {} dumps; this is the last.", catalog.dumps_in_file));
  }
  if (!catalog.damage.empty()) tell("This view is partial: the dump is damaged " + catalog.damage);
  if (options.view == "summary" && options.dump.json) {
    print(reports::json(catalog.counts));
  } else {
    print_result(std::span<const Table>(tables), options.dump.json);
  }
  return 0;
}

}  // namespace leakloop::cli
