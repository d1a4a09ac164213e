#include "harness/target/locator.h"

#include <fmt/format.h>

#include "harness/os/logs.h"

namespace leakloop {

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

void await_readiness(const LocatorContext& context, const fs::path& log,
                     const std::function<void()>& check) {
  if (!context.spec.ready) return;
  ConditionWait wait(*context.spec.ready, {&log, 1}, LogFollower::From::kStart);
  const std::string why = context.commands.await(wait, context.file_stem() + "-ready.log", check);
  if (why.empty()) return;
  throw Failure(fmt::format("The target \"{}\" was not ready: {}.", context.spec.name, why),
                tail_of(log), context.spec.launch_command());
}

}  // namespace leakloop
