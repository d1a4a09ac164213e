// target.pid, pid_file and match: a JVM that something else started.

#include "harness/os/waiting.h"
#include "harness/target/locator.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

int read_pid_file(const fs::path& file) {
  constexpr size_t kMostBytes = 4096;
  const std::string text = read_input(file, kMostBytes);
  int pid = 0;
  if (!full_match(trimmed(text), R"((\d{1,9}))", &pid) || pid == 0) {
    throw InputError("{}: expected a pid, but found \"{}\"", file.string(),
                     trimmed(text).substr(0, 40));
  }
  return pid;
}

JvmProcess find_match(const std::string& pattern) {
  const RE2 regex(pattern);
  std::vector<JvmProcess> jvms = list_jvms();
  std::erase_if(jvms, [&](const JvmProcess& jvm) { return !partial_match(jvm.command(), regex); });
  if (jvms.size() == 1) return jvms.front();
  if (jvms.empty()) {
    throw InputError("target.match \"{}\" fits no JVM; `leakloop jvms` lists those that run",
                     pattern);
  }
  std::string listed;
  for (const JvmProcess& jvm : jvms) {
    listed += fmt::format("; {} {}", jvm.pid(), jvm.command().substr(0, 100));
  }
  throw InputError("target.match \"{}\" must fit exactly one JVM, but fits {}{}", pattern,
                   jvms.size(), listed);
}

class Finder : public Locator {
 public:
  explicit Finder(const LocatorContext& context) : context_(context) {}

  std::optional<JvmProcess> start(const ProcessIdentity& /*earlier*/) override {
    await_readiness(context_, {}, [] {});
    // What `setup` started may not have become a JVM yet.
    constexpr double kPatience = 10;
    const auto is_there = [&] {
      try {
        find();
        return true;
      } catch (const InputError&) {
        return false;
      }
    };
    wait_until(is_there, context_.scenario.setup.empty() ? 0 : kPatience);
    return find();
  }

  Sighting look(int known) override {
    if (context_.spec.kind != TargetSpec::Kind::kPidFile) return {known};
    try {
      return {read_pid_file(context_.spec.value)};
    } catch (const InputError&) {
      return {known};  // The JVM itself is watched too, so nothing is missed.
    }
  }

 private:
  JvmProcess find() const {
    const std::string& value = context_.spec.value;
    if (context_.spec.kind == TargetSpec::Kind::kMatch) return find_match(value);
    const bool is_pid = context_.spec.kind == TargetSpec::Kind::kPid;
    return require_jvm(is_pid ? std::stoi(value) : read_pid_file(value));
  }

  LocatorContext context_;
};

}  // namespace

std::unique_ptr<Locator> make_finder(const LocatorContext& context) {
  return std::make_unique<Finder>(context);
}

}  // namespace leakloop
