#include <algorithm>
#include <functional>
#include <iostream>
#include <span>
#include <sstream>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/cli/reference.h"
#include "harness/init/hosts.h"
#include "support/regex.h"

namespace leakloop::cli {
namespace {

constexpr const char* kExitCodes =
    "Exit codes: 0 pass, 1 leak, 2 bad input, 3 inconclusive, 4 failed, 130 interrupted.";

CommandReference reference_of(const CLI::App& app) {
  CommandReference command{app.get_name(), app.get_description(), app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    const std::string type = option->get_items_expected_max() == 0 ? "" : option->get_type_name();
    OptionReference& each = command.options.emplace_back(
        OptionReference{.name = option->get_name(),
                        .value = type.starts_with('[') ? type : type.substr(0, type.find(':')),
                        .help = option->get_description(),
                        .is_required = option->get_required()});
    if (each.is_positional() && option->get_items_expected_max() > 1) each.value += "...";
    if (std::string choices; partial_match(type, R"(\{(.*)\})", &choices)) {
      each.choices = CLI::detail::split(choices, ',');
    }
  }
  return command;
}

class CommandLine {
 public:
  CommandLine()
      : app_("Finds leaks of class loaders and of objects by looping a command.", "leakloop") {
    app_.set_version_flag("--version", "leakloop " LEAKLOOP_VERSION);
    app_.footer(std::string("Example: leakloop run -- ./gradlew assemble --rerun-tasks\n") +
                kExitCodes);
    app_.require_subcommand(0, 1);
    add_run();
    add_reload();
    add_repeat();
    add_test();
    add_small_commands();
    add_analyze();
    add_inspect();
    add_serve();
    add_trend();
    add_watch();
    add_folder_commands();
    add("reference", "Print the man page, or the completions for a shell", "bash",
        [this] { return print_reference(); })
        .add_option("FORMAT", path_, "What to print")
        ->required()
        ->check(CLI::IsMember({"man", "bash", "zsh", "fish"}));
  }

  int execute(std::span<char*> arguments) {
    const auto dashes = std::ranges::find(arguments, std::string_view("--"));
    const std::string_view name = arguments.size() > 1 ? arguments[1] : "";
    const bool takes_command = name == "run" || name == "test";
    if (takes_command && dashes != arguments.end()) {
      run_.command.assign(dashes + 1, arguments.end());
      arguments = {arguments.begin(), dashes};
    }
    const bool loops = takes_command || name == "reload" || name == "repeat";
    bisects_ = loops && std::ranges::count(arguments, std::string_view("--bisect")) > 0;
    try {
      app_.parse(static_cast<int>(arguments.size()), arguments.data());
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) {  // It is a request for the help or the version.
        std::ostringstream answer;
        app_.exit(error, answer);
        print(answer.str());
        return 0;
      }
      tell(std::string("leakloop: ") + error.what() + "; see --help");
      return error_code();
    }
    if (chosen_) return chosen_();
    std::cerr << app_.help();
    return kBadInput;
  }

  // `git bisect run` takes 2 for "bad", and would blame a commit for a typing error.
  int error_code() const { return bisects_ ? 128 : kBadInput; }

 private:
  CLI::App& add(const std::string& name, const std::string& job, const std::string& example,
                const std::function<int()>& action) {
    return *app_.add_subcommand(name, job)
                ->footer("Example: leakloop " + name + (example.empty() ? "" : " ") + example)
                ->callback([this, action] { chosen_ = action; });
  }

  static void add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                       const std::string& type, const std::string& help) {
    command.add_option(name, list, help)->type_name(type)->allow_extra_args(false);
  }

  int print_reference() const {
    const std::map<std::string, std::string (*)(const Reference&)> formats{
        {"man", man_page},
        {"bash", bash_completion},
        {"zsh", zsh_completion},
        {"fish", fish_completion}};
    Reference reference{reference_of(app_), LEAKLOOP_VERSION};
    for (const CLI::App* command : app_.get_subcommands({})) {
      reference.commands.push_back(reference_of(*command));
    }
    print(formats.at(path_)(reference));
    return 0;
  }

  void add_run() {
    CLI::App& command = add("run", "Loop a command against a JVM, and give a verdict",
                            "leakloop.yaml --set loop.iterations=50\n"
                            "         leakloop run -- ./gradlew assemble --rerun-tasks\n" +
                                std::string(kExitCodes),
                            [this] { return run(run_); });
    command.add_option("SCENARIO", run_.scenarios, "Files or folders; or -- and a build command");
    add_run_options(command);
  }

  CLI::App& add_library_command(Library::Job job, const char* name, const char* purpose,
                                const std::string& example) {
    CLI::App& command = add(name, purpose, example + '\n' + kExitCodes, [this, job] {
      library_.job = job;
      run_.library = library_;
      return run(run_);
    });
    command.add_option("JAR", library_.jars, "Jars, folders, or GROUP:ARTIFACT:VERSION for Maven");
    return command;
  }

  void add_reload() {
    CLI::App& command = add_library_command(Library::Job::kReload, "reload",
                                            "Say whether a library can be unloaded after use",
                                            "--driver Use.java com.squareup.okio:okio:1.9.0");
    command
        .add_option("--driver", library_.driver,
                    "A Java file that uses the library (default: only initialize its classes)")
        ->type_name("FILE");
    add_list(command, "--shared", library_.shared, "JAR", "Put this on the host's side");
    command
        .add_option("--shared-driver", library_.shared_driver,
                    "A Java file that the host runs once, on its own side")
        ->type_name("FILE");
    add_run_options(command);
  }

  void add_repeat() {
    CLI::App& command = add_library_command(
        Library::Job::kRepeat, "repeat", "Say whether a library keeps something for each call",
        "--driver Use.java io.projectreactor:reactor-core:3.4.16");
    command
        .add_option("--driver", library_.driver,
                    "A Java file that uses the library; it is made once")
        ->type_name("FILE")
        ->required();
    command
        .add_option("--calls", library_.calls,
                    "Calls of the driver in an iteration (default: picked in the first)")
        ->type_name("N")
        ->check(CLI::Range(1, 999'999'999).description(""));
    add_run_options(command);
  }

  void add_test() {
    CLI::App& command = add("test", "Run a test suite once, and say what its tests leave behind",
                            "-- mvn test\n"
                            "         leakloop test -- ./gradlew test\n" +
                                std::string(kExitCodes),
                            [this] {
                              run_.is_suite = true;
                              return run(run_);
                            });
    add_options_of_any_run(command);
  }

  void add_run_options(CLI::App& command) {
    add_options_of_any_run(command);
    add_list(command, "--only", run_.only, "KEY=VALUE",
             "Run only these cells of the matrix; or a cell's number");
    command.add_flag("--resume", run_.resume, "Go on with the run in --out");
  }

  void add_options_of_any_run(CLI::App& command) {
    command.add_option("--out", run_.out, "The run folder (default: a new one in leakloop-runs)")
        ->type_name("DIR");
    add_list(command, "--set", run_.set, "KEY=VALUE", "Override a scenario key with a YAML value");
    command.add_flag("--bisect", run_.bisect,
                     "Exit as `git bisect run` expects: 0, 1, 125 to skip, or 128 for bad input");
    command.add_flag("--json", run_.json, "Print result.json");
  }

  void add_small_commands() {
    CLI::App& starter = add("init", "Write a scenario for the project in this folder", "", [this] {
      return init(path_.empty() ? "leakloop.yaml" : path_, host_);
    });
    starter.add_option("FILE", path_, "Where to write it (default: leakloop.yaml)");
    starter.add_option("--host", host_, "What to loop (default: the first that fits the project)")
        ->check(CLI::IsMember(host_names()));
    CLI::App& checker = add("check", "Validate a scenario without running it", "leakloop.yaml",
                            [this] { return check(path_, run_.set); });
    checker.add_option("SCENARIO", path_, "A file or a folder")->required();
    add_list(checker, "--set", run_.set, "KEY=VALUE", "Override a scenario key with a YAML value");
    add("jvms", "List the JVMs that run on this machine", "", jvms);
    add("demo", "Run a leak of loaders, one of objects, and their fixed twins", "--out demo",
        [this] { return demo(path_); })
        .add_option("--out", path_, "The run folder")
        ->type_name("DIR");
  }

  static void add_dump_options(CLI::App& command, DumpOptions& options) {
    command.add_option("DUMP", options.file, "An HPROF file, plain or gzipped")->required();
    command.add_flag("--partial", options.partial, "Read what is whole of a damaged dump");
    command.add_option("--threads", options.threads, "Default: one a core")
        ->check(CLI::Range(1, 256));
    command
        .add_option("--max-memory", options.max_memory,
                    "Keep index arrays beyond this in $TMPDIR (default: half the memory)")
        ->type_name("SIZE");
  }

  static void add_code_options(CLI::App& command, CodeOptions& options) {
    add_list(command, "--sources", options.sources, "DIR",
             "Where the source files are (default: here)");
    add_list(command, "--classpath", options.class_path, "PATH",
             "Jars and folders that have moved; ':' may separate them");
    command.get_option("--classpath")->delimiter(':');
  }

  void add_analyze() {
    CLI::App& command =
        add("analyze", "Explain one heap dump: what filled it, or which loaders it still holds",
            "heap.hprof --html report.html\n"
            "Exit codes: 0 no finding, 1 old loaders or an OutOfMemoryError, 2 bad input, 3 no "
            "finding in a partial dump.",
            [this] { return analyze(analyze_); });
    add_dump_options(command, analyze_.dump);
    command.add_flag("--json", analyze_.dump.json, "Print JSON");
    add_list(command, "--loader", analyze_.loaders, "TYPE",
             "Name the old loaders by a glob on type or family");
    add_code_options(command, analyze_.code);
    command.add_option("--html", analyze_.html, "Also write a report")->type_name("FILE");
    command.add_option("--sarif", analyze_.sarif, "Also write SARIF 2.1.0")->type_name("FILE");
    command
        .add_option("--code-quality", analyze_.code_quality,
                    "Also write GitLab's code quality report")
        ->type_name("FILE");
  }

  void add_inspect() {
    CLI::App& command =
        add("inspect", "Show one view of a heap dump",
            "heap.hprof paths com.acme.Plugin --follow soft", [this] { return inspect(inspect_); });
    add_dump_options(command, inspect_.dump);
    command.add_flag("--json", inspect_.dump.json, "Print JSON");
    command.add_option("VIEW", inspect_.view, "The question to ask")
        ->required()
        ->check(CLI::IsMember(
            {"summary", "loaders", "duplicates", "histogram", "dominators", "paths"}));
    command.add_option("CLASS", inspect_.class_name, "For paths: a class name or a glob");
    command
        .add_option("--top", inspect_.top,
                    "Rows to show of each table or parent; 0 for all (default: 25; with --json "
                    "all, except for dominators)")
        ->check(CLI::Range(0, 1'000'000'000).description(""));
    command.add_option("--by", inspect_.by, "For histogram: what a row stands for")
        ->check(CLI::IsMember({"class", "package", "loader"}));
    command.add_flag("--shallow", inspect_.shallow,
                     "For histogram: skip retained sizes, for speed");
    command.add_option("--depth", inspect_.depth, "For dominators: levels to show (default: 3)");
    command.add_option("--follow", inspect_.follow, "For paths: the references that count")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember({"strong", "soft", "weak", "final", "phantom", "all"}));
  }

  void add_serve() {
    CLI::App& command = add("serve", "Browse a heap dump, or a run's newest one, on loopback",
                            "heap.hprof --port 7000", [this] { return serve(serve_); });
    add_dump_options(command, serve_.dump);
    command.get_option("DUMP")->description("An HPROF file, plain or gzipped; or a run folder");
    add_code_options(command, serve_.code);
    command
        .add_option("--target", serve_.target, "For a run: whose dump (default: one that leaks)")
        ->type_name("NAME");
    command.add_option("--port", serve_.port, "Default: a free one")->check(CLI::Range(0, 65535));
  }

  void add_trend() {
    CLI::App& command =
        add("trend", "Find what grows over dumps, histograms, loader tables or logs",
            "histograms/ --html trend.html", [this] { return trend(trend_); });
    command.add_option("FILE", trend_.files, "Files of one kind, or a folder")->required();
    command
        .add_option("--diff", trend_.diff, "Two samples to compare, from 1 (default: first, last)")
        ->expected(2)
        ->allow_extra_args(false)
        ->check(CLI::Range(1, 1'000'000'000).description(""));
    command
        .add_option("--top", trend_.top,
                    "Rows to show; 0 for all (default: 25; with --json or --csv all)")
        ->check(CLI::Range(0, 1'000'000'000).description(""));
    CLI::Option* json = command.add_flag("--json", trend_.json, "Print JSON");
    command.add_flag("--csv", trend_.csv, "Print what grows as CSV; with --diff, the difference")
        ->excludes(json);
    command.add_option("--html", trend_.html, "Also write a report")->type_name("FILE");
  }

  void add_watch() {
    CLI::App& command = add(
        "watch", "Sample a JVM that something else drives, until Ctrl-C",
        "4242 --interval 1m --dump-at metaspace:300m\n"
        "Exit codes, also after Ctrl-C: 0 pass, 1 leak, 2 bad input, 3 inconclusive, 4 JVM lost.",
        [this] { return watch(watch_); });
    command.add_option("PID", watch_.pid, "See `leakloop jvms`")->required();
    command.add_option("--out", watch_.out, "The run folder")->type_name("DIR");
    command.add_option("--interval", watch_.interval, "Between samples (default: 10s)")
        ->type_name("TIME");
    command.add_option("--duration", watch_.duration, "End after this time")->type_name("TIME");
    command.add_option("--count", watch_.count, "End after this many intervals; 0 for no limit");
    command.add_flag("--gc", watch_.gc, "Force unloading and count loaders; pauses the JVM");
    command.add_flag("--histogram", watch_.histogram, "Name the classes that grow; pauses the JVM");
    command
        .add_option("--dump-at", watch_.dump_at,
                    "Dump when metaspace or heap reaches this size, and again at the end")
        ->type_name("[heap:|metaspace:]SIZE");
    command
        .add_option("--dump-dir", watch_.dump_dir,
                    "A folder of the JVM's own for dumps to pass through, in place of its /tmp")
        ->type_name("DIR");
    command
        .add_option("--confirm", watch_.confirm,
                    "How old a held loader must be to count as leaked (default: 90s)")
        ->type_name("TIME");
    command.add_flag("--json", watch_.json, "Print result.json");
  }

  void add_folder_commands() {
    CLI::App& comparer = add(
        "compare", "Say whether a leak is fixed, from two run folders",
        "runs/old runs/new\n"
        "Exit codes: 0 fixed, partly-fixed or clean, 1 AFTER leaks, 2 bad input, 3 inconclusive.",
        [this] { return compare(compare_); });
    comparer.add_option("BEFORE", compare_.before, "A run folder")->required();
    comparer.add_option("AFTER", compare_.after, "A run folder")->required();
    comparer.add_flag("--json", compare_.json, "Print JSON");
    comparer.add_option("--html", compare_.html, "Also write a report")->type_name("FILE");

    CLI::App& reporter = add("report", "Write a run's reports again, or merge several runs",
                             "runs/jdk17 runs/jdk21 --out runs/all\n"
                             "A merge exits as `run` does, with the worst verdict.",
                             [this] { return report(report_); });
    reporter.add_option("RUN", report_.folders, "Run folders")->required();
    reporter.add_option("--out", report_.out, "Merge into this folder (default: leakloop-merged)")
        ->type_name("DIR");
    reporter.add_flag("--json", report_.json, "Print result.json");
    CLI::Option* accept =
        reporter.add_flag("--accept", report_.accept, "Add the run's findings to the known leaks");
    reporter
        .add_flag("--annotations", report_.annotations,
                  "Only print the findings as annotations for GitHub Actions")
        ->excludes(accept);
    reporter.add_option("--reason", report_.reason, "Why they are accepted")->needs(accept);
    reporter.add_option("--known", report_.known, "The file to add to (default: assert.known)")
        ->type_name("FILE")
        ->needs(accept);

    add("restore", "Put back the files that a killed run had edited", "runs/night",
        [this] { return restore(path_); })
        .add_option("RUN", path_, "A run folder")
        ->required();
  }

  CLI::App app_;
  std::function<int()> chosen_;
  bool bisects_ = false;
  std::string path_;
  std::string host_;
  RunOptions run_;
  Library library_;
  AnalyzeOptions analyze_;
  InspectOptions inspect_;
  ServeOptions serve_;
  TrendOptions trend_;
  WatchOptions watch_;
  CompareOptions compare_;
  ReportOptions report_;
};

}  // namespace
}  // namespace leakloop::cli

int main(int count, char** arguments) {
  using namespace leakloop::cli;
  std::optional<CommandLine> command_line;
  try {
    return command_line.emplace().execute({arguments, static_cast<size_t>(count)});
  } catch (const std::exception& error) {
    tell(std::string("leakloop: ") + error.what());
    return command_line ? command_line->error_code() : kBadInput;
  }
}
