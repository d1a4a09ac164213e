#include "harness/target/jvm_target.h"

#include <algorithm>
#include <utility>

#include <boost/scope_exit.hpp>

#include "harness/gradle/gradle.h"
#include "harness/jvm/flight_recording.h"
#include "harness/os/waiting.h"
#include "support/text.h"

namespace leakloop {
namespace {

using Kind = TargetSpec::Kind;

constexpr double kLeastAttachTimeout = 60;  // A short loop.timeout must still allow a dump.

std::unique_ptr<Locator> make_locator(const LocatorContext& context) {
  if (context.spec.kind == Kind::kLaunch)
    return make_launcher(context, [&spec = context.spec] { return spec.value; });
  if (context.spec.kind == Kind::kLibrary) return make_library_launcher(context);
  if (context.spec.kind == Kind::kWorker) return make_worker_locator(context);
  return context.spec.kind == Kind::kDaemon ? make_daemon_locator(context) : make_finder(context);
}

// Targets share dump.max_size equally, but the places for workers, which are small or absent, get
// a twelfth of a share each.
DumpStore::Limits dump_limits(const LocatorContext& context) {
  const auto weight_of = [](const TargetSpec& spec) {
    return spec.kind == Kind::kWorker ? 1U : 12U;
  };
  uintmax_t weights = 0;
  for (const TargetSpec& spec : context.scenario.targets) weights += weight_of(spec);
  return {static_cast<size_t>(context.scenario.dumps_kept),
          static_cast<uintmax_t>(context.scenario.dump_budget) / std::max<uintmax_t>(weights, 1) *
              weight_of(context.spec)};
}

// Empty for a jar, whose name may hold a version that differs from run to run.
std::string main_class_of(const JvmProcess& jvm) {
  const std::string command = jvm.command();
  const std::string first = command.substr(0, command.find(' '));
  return contains(first, "/") || first.ends_with(".jar") || first.ends_with(".war") ? "" : first;
}

}  // namespace

JvmTarget::JvmTarget(const LocatorContext& context, TargetResult earlier)
    : context_(context),
      locator_(make_locator(context)),
      facts_(std::move(earlier)),
      dumps_(context.folder.dumps(), context.file_stem(), dump_limits(context), facts_.dumps) {
  facts_.name = context.spec.name;
  facts_.samples.clear();
}

std::string JvmTarget::death() const {
  return jvm_ && jvm_->was_killed_for_memory() ? std::string(kKilledForMemory) : "died";
}

void JvmTarget::lose(const std::string& how) {
  failure_ = fmt::format("The target \"{}\" (pid {}) {}.", facts_.name, facts_.process.pid, how);
  // A daemon ends idle workers when memory is short, and that harms no build.
  if (context_.spec.kind == Kind::kWorker) throw Obstacle("{}", failure_);
  throw Failure(failure_, tail_of(locator_->log()));
}

template <class Work>
auto JvmTarget::with_jvm(Work work) {
  try {
    return work();
  } catch (const AttachError& error) {
    const bool died = wait_until([&] { return !is_alive(facts_.process); }, 0.5);
    lose(died ? death() : fmt::format("does not answer: {}", error.what()));
  } catch (const DumpError& error) {
    throw Obstacle("A heap dump is needed, but {}.", error.what());
  }
}

bool JvmTarget::start() {
  dumps_.prune();
  const ProcessIdentity earlier = std::exchange(facts_.process, {});
  if (const std::optional<JvmProcess> jvm = locator_->start(earlier)) attach(*jvm);
  return jvm_ != nullptr && facts_.process == earlier;
}

void JvmTarget::stop() {
  jvm_.reset();
  locator_->stop();
}

void JvmTarget::attach(const JvmProcess& jvm) {
  facts_.process = jvm.status.identity;
  const bool is_launched = context_.spec.is_launched();
  with_jvm([&] {
    try {
      jvm_ = std::make_unique<HotSpot>(
          jvm, std::max(context_.scenario.timeout, kLeastAttachTimeout),
          HotSpot::Places{context_.folder.logs(), context_.folder.dumps(),
                          context_.scenario.dump_dir, is_launched ? locator_->log() : fs::path()});
    } catch (const InputError&) {
      if (!is_alive(facts_.process)) lose("died");
      throw;
    }
    check_flags();
    if (context_.scenario.records_flight) start_flight_recording(jvm_->attach());
    is_recording_ = context_.scenario.records_flight;
    is_ours_ = is_launched || has_variable(jvm.pid(), context_.commands.marker());
    const bool may_dump = context_.scenario.policy.dump_when != verdict::DumpWhen::kNever;
    if (is_ours_ && may_dump && jvm_->max_metaspace() > 0) jvm_->dump_on_out_of_memory();
    if (may_dump && context_.scenario.policy.budgets.contains("threads"))
      jvm_->allow_dumps_for_threads(context_.folder.dumps() / "threads.part");
  });
  if (context_.spec.kind != Kind::kWorker) context_.commands.depend_on(facts_.process);
  facts_.main_class = main_class_of(jvm);
  facts_.java_version = jvm_->version();
  facts_.collector = jvm_->collector();
  facts_.caps.expires_at = gradle::expiry_share(jvm.pid(), jvm_->collector());
  facts_.unload_source = jvm_->has_class_log() ? "log" : "counters";
  context_.commands.environment().emplace("LEAKLOOP_PID", std::to_string(jvm.pid()));
}

void JvmTarget::check_flags() const {
  const TargetSpec& spec = context_.spec;
  if (!spec.sets_flags()) return;
  const auto refuse = [&](const std::string& flag) {
    throw InputError(
        "{} did not reach the JVM of \"{}\": its command overrides the flag or "
        "clears the environment. Give the flag in that command instead",
        flag, spec.name);
  };
  constexpr int64_t kRounding = int64_t{2} << 20;
  if (spec.max_metaspace > 0 && std::abs(jvm_->max_metaspace() - spec.max_metaspace) > kRounding) {
    refuse("max_metaspace (-XX:MaxMetaspaceSize)");
  }
  const std::string command_line = jvm_->attach().command("VM.command_line");
  for (const std::string& flag : spec.jvm_args) {
    const bool comes_later = spec.kind == Kind::kDaemon && !gradle::is_given_at_start(flag);
    if (!comes_later && !contains(command_line, flag)) refuse("jvm_args " + flag);
  }
}

// Returns whether the daemon has appeared.
bool JvmTarget::find_daemon(int iteration, Sighting sighting) {
  if (context_.spec.kind == Kind::kDaemon) {
    const std::string futility = gradle::why_daemon_cannot_leak(context_.spec.value, sighting.pid,
                                                                context_.commands.last_log());
    if (!futility.empty()) throw FutileLoop("{}", futility);
  }
  const bool can_wait = ++looks_ <= std::max(1, context_.scenario.policy.warmup);
  // The first build may also use a daemon that only compiles the build's own logic.
  if (sighting.daemons_serving > 1 && can_wait) return false;
  if (const std::optional<JvmProcess> jvm =
          sighting.pid == 0 ? std::nullopt : find_jvm(sighting.pid)) {
    attach(*jvm);
    return true;
  }
  if (can_wait) return false;
  throw Obstacle("No {} daemon served the builds up to iteration {}. {}", context_.spec.value,
                 iteration, gradle::advice_without_daemon());
}

std::optional<Reading> JvmTarget::sample(int iteration, int warmup_end) {
  const Sighting sighting = locator_->look(facts_.process.pid);
  if (!jvm_ && !find_daemon(iteration, sighting)) return std::nullopt;
  if (!jvm_->obstacle().empty()) throw Obstacle("{}", jvm_->obstacle());
  if (sighting.pid != facts_.process.pid) lose(fmt::format("was replaced by pid {}", sighting.pid));
  if (!is_alive(facts_.process)) lose(death());
  if (jvm_->has_out_of_memory_dump()) lose("threw an OutOfMemoryError");
  Reading reading = with_jvm([&] {
    Reading taken = jvm_->sample(last_.families);
    if (context_.scenario.policy.budgets.contains("heap") && iteration >= warmup_end) {
      taken.sample.heap_used = jvm_->live_bytes();
    }
    jvm_->limit_class_log(context_.commands.most_bytes_of_one_log());
    return taken;
  });
  reading.sample.served = sighting.daemons_serving > 0;
  reading.sample.up_to_date = sighting.up_to_date;
  last_ = reading.sample;
  shares_builds_ = shares_builds_ || sighting.daemons_serving > 1;
  if (iteration == warmup_end) jvm_->end_warmup();
  return reading;
}

Census JvmTarget::recount() {
  return with_jvm([&] { return jvm_->recount(); });
}

void JvmTarget::finish_recording() {
  if (!std::exchange(is_recording_, false) || !is_alive(facts_.process)) return;
  const fs::path folder = context_.folder.dumps();
  finish_flight_recording(jvm_->attach(),
                          Exchange(jvm_->attach().process(), folder, {context_.scenario.dump_dir}),
                          folder / (context_.file_stem() + ".jfr"));
}

fs::path JvmTarget::take_dump(int iteration) {
  return dumps_.add(iteration, "",
                    [&](const fs::path& file) { with_jvm([&] { jvm_->dump(file); }); });
}

Census JvmTarget::dump(int iteration) {
  take_dump(iteration);
  return with_jvm([&] { return jvm_->census(); });
}

DumpFindings JvmTarget::examine(const verdict::Evidence& evidence) {
  try {
    return dumps_.examine_newest(evidence, context_.scenario.policy.ignore,
                                 context_.scenario.sources);
  } catch (const InputError& error) {
    throw Obstacle("The heap dump cannot be read: {}.", error.what());
  }
}

std::unique_ptr<Witness> JvmTarget::summon_witness(const std::set<std::string>& classes) {
  using enum Scenario::WitnessWhen;
  const Scenario::WitnessWhen when = context_.scenario.witness;
  const bool is_jdk_8 =
      facts_.java_version.starts_with("1.") || facts_.java_version.starts_with('8');
  if (!jvm_ || is_jdk_8 || when == kNever || (when == kAuto && !is_ours_) || !jvm_->exchange())
    return nullptr;
  try {
    auto witness = std::make_unique<Witness>(jvm_->attach(), *jvm_->exchange(), classes);
    locator_->stir();
    return witness;
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

DumpFindings JvmTarget::examine_in_passing(
    const std::function<const verdict::Evidence&()>& after_dump) {
  const fs::path file = context_.folder.dumps() / "witness.part";
  BOOST_SCOPE_EXIT_ALL(&) {
    std::error_code missing;
    fs::remove(file, missing);
  };
  jvm_->dump(file);
  return examine_dump(file, after_dump(), context_.scenario.policy.ignore,
                      context_.scenario.sources);
}

void JvmTarget::keep_dump(int iteration) {
  if (!jvm_ || dumps_.has_taken(iteration)) return;
  take_dump(iteration);
  dumps_.prune();
}

bool JvmTarget::ran_out_of_metaspace(const std::string& log_tail) const {
  const auto cap = static_cast<double>(jvm_->max_metaspace());
  // The command's log may speak of another JVM.
  const bool is_plausible = static_cast<double>(last_.metaspace_committed) > 0.6 * cap;
  constexpr std::array kPhrases{"OutOfMemoryError: Metaspace",
                                "OutOfMemoryError: Compressed class space", "JVM Metaspace"};
  return std::ranges::any_of(kPhrases, [&](std::string_view phrase) {
    return log_mentions(locator_->log(), phrase) ||
           (cap > 0 && is_plausible &&
            (contains(log_tail, phrase) || log_mentions(context_.commands.last_log(), phrase)));
  });
}

std::optional<FailureRecord> JvmTarget::diagnose(const std::string& log_tail) {
  if (!jvm_) return std::nullopt;
  // A JVM that is on its way out takes a moment to go.
  const bool died =
      wait_until([&] { return !is_alive(facts_.process); }, failure_.empty() ? 0.3 : 0);
  const std::string who =
      fmt::format("The target \"{}\" (pid {})", facts_.name, facts_.process.pid);
  if (ran_out_of_metaspace(log_tail)) return FailureRecord{who + " ran out of metaspace.", true};
  if (!failure_.empty()) return FailureRecord{failure_};
  if (jvm_->has_out_of_memory_dump()) return FailureRecord{who + " threw an OutOfMemoryError."};
  if (died) return FailureRecord{fmt::format("{} {}.", who, death())};
  return std::nullopt;
}

bool JvmTarget::dump_post_mortem(int iteration) {
  if (jvm_->has_out_of_memory_dump()) {
    dumps_.add(iteration, "-oom",
               [&](const fs::path& file) { jvm_->fetch_out_of_memory_dump(file); });
    return true;
  }
  const bool may_dump = context_.scenario.policy.dump_when != verdict::DumpWhen::kNever;
  if (!may_dump || !ran_out_of_metaspace("")) return false;
  try {
    take_dump(iteration);  // A JVM that caught the error lives on.
    return true;
  } catch (const Failure&) {
    return false;
  }
}

void JvmTarget::describe(verdict::Evidence& evidence) {
  if (!jvm_) return;
  // Past this much more metaspace, the part of it that holds classes may be full, at its usual 1
  // GiB.
  constexpr int64_t kMostUncappedGrowth = int64_t{2} << 30;
  const int64_t committed =
      evidence.samples.empty() ? 0 : evidence.last_sample().metaspace_committed;
  // A JVM that has died has no container any more.
  if (evidence.caps.heap == 0 || is_alive(facts_.process)) evidence.caps = jvm_->caps();
  evidence.caps.expires_at = facts_.caps.expires_at;
  evidence.caps.machine = committed + std::min(available_memory() / 2, kMostUncappedGrowth);
  evidence.multiplying = jvm_->tally().multiplying();
}

}  // namespace leakloop
