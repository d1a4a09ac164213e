// `trend` and `watch`: for leaks that cannot be looped.

#include "analyzers/trend/trend.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/loop/watch.h"
#include "harness/os/terminal.h"
#include "harness/os/waiting.h"
#include "harness/scenario/units.h"
#include "harness/store/run_folder.h"
#include "reports/wording.h"
#include "support/error.h"
#include "support/text.h"

namespace leakloop::cli {

int trend(const TrendOptions& options) {
  if (!options.html.empty()) check_writable(options.html);
  show_analysis_progress();
  trend::Request request{.files = {options.files.begin(), options.files.end()},
                         .top = row_limit(options.top, options.json || options.csv),
                         .code = {.sources = {fs::current_path()}}};
  if (!options.diff.empty()) {
    request.from = options.diff.at(0);
    request.to = options.diff.at(1);
  }
  const TrendResult result = trend::examine(request);
  if (options.csv) {
    if (result.outcome == TrendResult::Outcome::kTooFewSamples) tell(reports::headline(result));
    print(reports::csv(options.diff.empty() ? result.tables.front() : result.tables.back()));
  } else {
    print_result(result, options.json);
  }
  if (!options.html.empty()) replace_file(options.html, reports::html(result));
  return 0;
}

int watch(const WatchOptions& options) {
  WatchRequest request{
      .pid = options.pid,
      .folder = options.out.empty() ? new_folder(fmt::format("watch-{}", options.pid))
                                    : fs::path(options.out),
      .command = fmt::format("leakloop watch {} --interval {}{}{}", options.pid,
                             shell_quoted(options.interval), options.gc ? " --gc" : "",
                             options.histogram ? " --histogram" : ""),
      .plan = {parse_seconds(options.interval)},
      .collects = options.gc,
      .takes_histograms = options.histogram};
  if (request.plan.interval < 0.01) throw InputError("--interval must be at least 10ms");
  if (!options.duration.empty()) request.duration = parse_seconds(options.duration);
  if (!options.confirm.empty()) {
    request.confirm = parse_seconds(options.confirm);
    request.command += " --confirm " + shell_quoted(options.confirm);
  }
  if (options.count > 0) request.count = options.count;
  if (const std::string_view size = options.dump_at; !size.empty()) {
    const int64_t bytes = parse_bytes(size.substr(
        size.starts_with("heap:") || size.starts_with("metaspace:") ? size.find(':') + 1 : 0));
    if (!size.starts_with("heap:")) request.plan.dump_at_metaspace = bytes;
    if (!size.starts_with("metaspace:")) request.plan.dump_at_heap = bytes;
    request.command += " --dump-at " + shell_quoted(size);
  }
  if (!options.dump_dir.empty()) {
    request.dump_dir = options.dump_dir;
    if (request.dump_dir.is_relative())
      throw InputError("--dump-dir must be absolute, as the JVM sees it");
    request.command += " --dump-dir " + shell_quoted(options.dump_dir);
  }
  catch_interrupts();
  return exit_code(conclude(watch_jvm(request), request.folder, options.json));
}

}  // namespace leakloop::cli
