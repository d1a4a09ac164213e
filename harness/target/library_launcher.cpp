// target.reload and target.repeat: leakloop's own host, with a library to use again and again.

#include <fmt/format.h>

#include "harness/reload/host_command.h"
#include "harness/reload/protocol.h"
#include "harness/target/locator.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

reload::Toolbox::Runner runner_with(Commands& commands) {
  return [&commands](const std::vector<std::string>& words,
                     const std::string& log_name) -> std::optional<std::string> {
    // A short loop.timeout is meant for the driver, and not for a download.
    constexpr double kLeastTimeout = 1800;
    try {
      commands.run(shell_command(words), words.front(), log_name, kLeastTimeout);
      return std::nullopt;
    } catch (const Failure& failure) {
      const std::string output = try_read(commands.last_log()).value_or("");
      return output.empty() ? failure.what() : output;
    }
  };
}

// A thread that dies early may have been the one that would leak, or the one that would clean up.
std::optional<Note> note_on_dead_threads(const fs::path& log) {
  static const RE2 kDeath(R"re(Exception in thread "([^"\n]*)" ([^\n]{1,300}))re", RE2::Latin1);
  const std::string text = try_read(log).value_or("");
  re2::StringPiece rest = as_piece(text);
  std::string thread;
  std::string exception;
  if (!RE2::FindAndConsume(&rest, kDeath, &thread, &exception)) return std::nullopt;
  int deaths = 1;
  while (RE2::FindAndConsume(&rest, kDeath)) ++deaths;
  return Note{
      .kind = NoteKind::kUncaught,
      .text = printable(fmt::format(
          "{} died of an exception, so the code may not have done all its work. The first was "
          "\"{}\", of {} (logs/{}).",
          count_of(deaths, "background thread"), thread, exception, log.filename().string()))};
}

class LibraryLauncher : public Locator {
 public:
  explicit LibraryLauncher(const LocatorContext& context)
      : folder_(context.folder.path() / "leakloop-host"),
        launcher_(make_launcher(context, [context, folder = folder_] {
          return reload::prepare_host(
              {runner_with(context.commands), context.commands.environment(), context.scenario.dir,
               folder},
              context.spec.library);
        })) {}

  std::optional<JvmProcess> start(const ProcessIdentity& earlier) override {
    try {
      return launcher_->start(earlier);
    } catch (const Failure&) {
      if (const auto refusal = try_read(folder_ / reload::kRefusalFile))
        throw InputError("{}", *refusal);
      throw;
    }
  }

  std::vector<Note> notes() const override {
    std::vector<Note> all = notes_on_driver();
    if (const std::optional<Note> note = note_on_dead_threads(log())) all.push_back(*note);
    return all;
  }

  fs::path log() const override { return launcher_->log(); }
  void stir() override { replace_file(folder_ / reload::kStirFile, ""); }
  void stop() override { launcher_->stop(); }

 private:
  std::vector<Note> notes_on_driver() const {
    if (const auto tried = try_read(folder_ / reload::kInitializationFile))
      return {{.kind = NoteKind::kInitializationOnly, .text = printable(*tried)}};
    int calls = 0;
    if (!full_match(try_read(folder_ / reload::kCallsFile).value_or(""), R"((\d+))", &calls))
      return {};
    return {{.kind = NoteKind::kCalls,
             .text = fmt::format(
                 "leakloop picked {} of the driver for each iteration after the first. A leak that "
                 "needs more calls stays unseen; --calls or target.repeat.calls sets the number.",
                 count_of(calls, "call"))}};
  }

  fs::path folder_;
  std::unique_ptr<Locator> launcher_;
};

}  // namespace

std::unique_ptr<Locator> make_library_launcher(const LocatorContext& context) {
  return std::make_unique<LibraryLauncher>(context);
}

}  // namespace leakloop
