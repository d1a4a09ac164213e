#include "harness/target/locator.h"

#include <cstdlib>

#include <re2/re2.h>

#include "harness/os/logs.h"
#include "harness/os/network.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop {
namespace {

bool succeeds(const LocatorContext& context, const std::string& command, double timeout) {
  const fs::path log = context.folder.logs() / (context.file_stem() + "-ready.log");
  fs::remove(log);
  Child child = context.commands.start(command, log, {});
  try {
    wait_until([&] { return child.poll().has_value(); }, timeout);
  } catch (const Interrupted&) {
    child.end();
    throw;
  }
  if (!child.poll()) child.end();
  return child.poll().value_or(Exit{1}).succeeded();
}

}  // namespace

std::string LocatorContext::file_stem() const {
  const std::string name = file_name_for(spec.name);
  return name == spec.name ? name : fmt::format("{}-{}", name, &spec - scenario.targets.data());
}

std::vector<std::string> flags_of(const TargetSpec& spec) {
  std::vector<std::string> flags = spec.jvm_args;
  if (spec.max_metaspace > 0) {
    flags.push_back(fmt::format("-XX:MaxMetaspaceSize={}k", spec.max_metaspace / 1024));
  }
  return flags;
}

std::string variable_of(const Environment& environment, const std::string& name) {
  if (const auto own = environment.find(name); own != environment.end()) return own->second;
  const char* inherited = std::getenv(name.c_str());
  return inherited == nullptr ? "" : inherited;
}

void await_readiness(const LocatorContext& context, const fs::path& log,
                     const std::function<void()>& check) {
  using enum Readiness::Kind;
  if (!context.spec.ready) return;
  const Readiness& ready = *context.spec.ready;
  const double deadline = monotonic_seconds() + ready.timeout;
  LogFollower output(log, LogFollower::From::kStart);
  const RE2 pattern(ready.kind == kLog ? ready.value : "");
  const auto is_ready = [&] {
    if (ready.kind == kPort) return accepts_connections(ready.value);
    if (ready.kind == kHttp) return answers_without_error(parse_http_url(ready.value));
    if (ready.kind == kCommand)
      return succeeds(context, ready.value, deadline - monotonic_seconds());
    bool seen = false;
    output.read_lines(
        [&](std::string_view line) { seen = seen || RE2::PartialMatch(line, pattern); });
    return seen || RE2::PartialMatch(output.unfinished_line(), pattern);
  };
  const auto is_ready_or_throw = [&] {
    check();
    return is_ready();
  };
  if (wait_until(is_ready_or_throw, ready.timeout)) return;
  throw Failure(fmt::format("The target \"{}\" was not ready: waiting for {} timed out after {}.",
                            context.spec.name, ready.value, format_duration(ready.timeout)),
                tail_of(log));
}

}  // namespace leakloop
