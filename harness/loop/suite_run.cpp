#include "harness/loop/suite_run.h"

#include <list>
#include <random>
#include <thread>

#include <boost/scope_exit.hpp>

#include "analyzers/verdict/suite_plan.h"
#include "analyzers/verdict/verdict.h"
#include "harness/loop/loop.h"
#include "harness/loop/progress.h"
#include "harness/os/descriptors.h"
#include "harness/os/logs.h"
#include "harness/os/waiting.h"
#include "harness/suite/agent.h"
#include "harness/suite/test_jvm.h"
#include "harness/workload/commands.h"
#include "reports/reason_wording.h"
#include "support/text.h"

namespace leakloop {
namespace {

std::string new_token() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

class SuiteRun : public LoopListener {
 public:
  SuiteRun(const Scenario& scenario, RunFolder& folder, RunResult result)
      : scenario_(scenario),
        folder_(folder),
        result_(std::move(result)),
        commands_(scenario, folder, result_.id, 0),
        surroundings_{scenario, folder, monotonic_seconds()} {}

  RunResult run() {
    replace_file(folder_.path() / "scenario.yaml", scenario_.text);
    result_.test_classes = 0;
    result_.reason = "The tests are running.";
    write_reports(folder_.path(), result_);
    announce(fmt::format("{}: running into {}", title_of(result_), folder_.path().string()));
    std::string failure;
    bool is_interrupted = false;
    try {
      if (!scenario_.setup.empty()) commands_.run(scenario_.setup, "setup", "setup.log");
      run_tests();
    } catch (const Failure& failed) {
      failure = failed.what();
      result_.log_tail = failed.log_tail;
      result_.failed_command = failed.command;
    } catch (const Interrupted&) {
      is_interrupted = true;
    }
    judge(failure);
    if (is_interrupted) {
      result_.verdict = Verdict::kInterrupted;
      result_.reason =
          fmt::format("Interrupted after {}.", count_of(result_.iterations, "test class"));
    }
    tear_down();
    write_reports(folder_.path(), result_);
    return std::move(result_);
  }

  void sampled(const Sample& sample) override {
    const std::scoped_lock lock(mutex_);
    folder_.append(sample);
    const auto jvm = std::ranges::find(jvms_, sample.target,
                                       [](const Followed& each) { return each.evidence.target; });
    const verdict::SuiteProgress& suite = jvm->jvm->progress();
    if (!suite.samples.back().tests.empty())
      progress_.show(sample.target, sample.seconds, suite.classes, suite.samples.back());
  }

  void followed(const Turnover& turnover) override {
    const std::scoped_lock lock(mutex_);
    folder_.append(turnover);
  }

  void examined(const verdict::Evidence& evidence) override {
    const std::scoped_lock lock(mutex_);
    if (evidence.dumps.back().objects) folder_.append(evidence.dumps.back());
  }

  // The loop announces each dump, and a suite has too many of those.
  void announce(const std::string& status) override {
    if (std::this_thread::get_id() == main_thread_) progress_.say(status);
  }

 private:
  struct Followed {
    std::unique_ptr<suite::TestJvm> jvm;
    verdict::Evidence evidence;
  };

  // The JVMs' loops end before this returns, whatever happens.
  void run_tests() {
    const Descriptor listener = listen_on_loopback();
    const suite::Agent agent(port_of(listener), token_);
    const std::string& text = scenario_.targets.front().value;
    Command command = agent.added_to(text, scenario_.env);
    const fs::path log = command.log = folder_.logs() / "test.log";
    Child child = commands_.start(std::move(command));
    std::optional<Exit> exit;
    std::list<std::jthread> loops;
    BOOST_SCOPE_EXIT_ALL(&) {
      const CleanupScope cleanup;
      if (!exit) child.end();
      is_over_ = true;
    };
    const auto has_exited = [&] {
      if (Descriptor socket = try_accept(listener))
        loops.emplace_back(&SuiteRun::follow, this, std::move(socket));
      trim_log(log, commands_.most_bytes_of_one_log());
      exit = child.poll();
      return exit.has_value();
    };
    wait_until(has_exited, scenario_.timeout);
    if (exit && exit->succeeded()) return;
    throw Failure(fmt::format("The test command {} (logs/test.log).{}",
                              exit ? exit->describe()
                                   : "timed out after " + format_duration(scenario_.timeout),
                              hint_for(tail_of(log))),
                  tail_of(log), text);
  }

  // A test JVM runs in the folder of its module.
  Followed& add_jvm(suite::Channel channel, JvmProcess process) {
    const std::string module = working_folder_of(process.pid()).filename();
    const std::scoped_lock lock(mutex_);
    std::string name = module.empty() ? "tests" : module;
    for (const std::string stem = name; !names_.insert(file_name_for(name)).second;)
      name = fmt::format("{}-{}", stem, ++forks_[stem] + 1);
    return jvms_.emplace_back(
        Followed{std::make_unique<suite::TestJvm>(std::move(channel), std::move(process), name,
                                                  surroundings_),
                 {name, 0, 0}});
  }

  void follow(Descriptor socket) {
    try {
      suite::Channel channel(std::move(socket), is_over_);
      const std::optional<int> pid = channel.greet(token_);
      std::optional<JvmProcess> process = pid ? find_jvm(*pid) : std::nullopt;
      if (process) loop(add_jvm(std::move(channel), std::move(*process)));
    } catch (const Interrupted&) {
      return;  // The main thread has had the same signal.
    }
  }

  void loop(Followed& followed) {
    suite::TestJvm& jvm = *followed.jvm;
    Subject subject{&jvm, followed.evidence};
    constexpr int kEnoughToShowTheHabit = 3;
    const bool is_one_of_many = jvms_of_one_class_ >= kEnoughToShowTheHabit;
    const auto plan = [&](const verdict::Evidence& evidence, const verdict::Policy& /*policy*/) {
      return verdict::next_step_in_suite(evidence, jvm.progress(), is_one_of_many);
    };
    try {
      Loop({&subject, 1}, jvm, *this, {.policy = scenario_.policy, .plan = plan}, 0).run();
    } catch (const std::exception& error) {
      subject.evidence.obstacle = fmt::format("leakloop could not go on: {}.", error.what());
      jvm.describe(subject.evidence);
    }
    jvm.detach();
    if (jvm.progress().classes == 1) ++jvms_of_one_class_;
    const verdict::Evidence* own = &subject.evidence;
    if (scenario_.dumps_kept == 0 ||
        (scenario_.policy.dump_when != verdict::DumpWhen::kAlways &&
         verdict::judge_suite({&own, 1}, scenario_.policy, "").leaks.empty()))
      jvm.drop_dump();
    const std::scoped_lock lock(mutex_);
    followed.evidence = std::move(subject.evidence);
  }

  // A build may have hundreds of JVMs that ran one class each, and only a note speaks of those.
  void judge(const std::string& failure) {
    std::vector<const verdict::Evidence*> all;
    for (const Followed& each : jvms_) all.push_back(&each.evidence);
    verdict::Judgement judgement = verdict::judge_suite(all, scenario_.policy, failure);
    auto verdict = judgement.by_target.begin();
    for (const auto& [jvm, evidence] : jvms_) {
      TargetResult target = jvm->facts();
      target.verdict = *verdict++;
      target.test_samples = evidence.suite.samples;
      verdict::describe_series(evidence, target);
      target.forecast.reset();
      target.forecast_basis.reset();
      result_.iterations += evidence.suite.classes;
      if (evidence.suite.classes > 1 || target.verdict == Verdict::kLeak || all.size() == 1)
        result_.targets.push_back(std::move(target));
    }
    result_.test_classes = result_.iterations;
    result_.verdict = judgement.verdict;
    result_.reason = reports::reason_of(judgement);
    result_.leaks = std::move(judgement.leaks);
    result_.notes = std::move(judgement.notes);
    result_.seconds = commands_.seconds();
  }

  void tear_down() {
    folder_.release_reserve();
    const CleanupScope cleanup;
    try {
      if (!scenario_.teardown.empty())
        commands_.run(scenario_.teardown, "teardown", "teardown.log");
    } catch (const std::exception& error) {
      result_.notes.push_back(
          {NoteKind::kCleanup, fmt::format("While cleaning up: {}", error.what())});
    }
  }

  const Scenario& scenario_;
  RunFolder& folder_;
  RunResult result_;
  Commands commands_;
  suite::Surroundings surroundings_;
  std::string token_ = new_token();
  std::thread::id main_thread_ = std::this_thread::get_id();
  std::atomic<bool> is_over_ = false;
  std::atomic<int> jvms_of_one_class_ = 0;

  std::mutex mutex_;  // Guards the run folder's journals, and all that follows.
  std::list<Followed> jvms_;
  std::set<std::string> names_;
  std::map<std::string, int> forks_;  // By module, after the first.
  Progress progress_{scenario_.policy};
};

}  // namespace

RunResult run_suite(const Scenario& scenario, RunFolder& folder, RunResult result) {
  return SuiteRun(scenario, folder, std::move(result)).run();
}

}  // namespace leakloop
