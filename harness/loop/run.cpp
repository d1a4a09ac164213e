#include "harness/loop/run.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <random>

#include <fmt/format.h>

#include "analyzers/verdict/verdict.h"
#include "harness/gradle/gradle.h"
#include "harness/loop/hearing.h"
#include "harness/loop/loop.h"
#include "harness/loop/progress.h"
#include "harness/loop/suite_run.h"
#include "harness/os/waiting.h"
#include "harness/target/jvm_target.h"
#include "reports/reason_wording.h"
#include "support/text.h"

namespace leakloop {
namespace {

RunResult new_result(const RunRequest& request) {
  std::random_device random;
  return {.name = request.scenario.name,
          .id = fmt::format("{:08x}{:08x}", random(), random()),
          .matrix = request.cell,
          .expect = request.scenario.expect,
          .command = request.command,
          .started_at = current_time(),
          .is_in_batch = request.is_in_batch,
          .warmup = request.scenario.policy.warmup};
}

bool is_full(const fs::path& folder) {
  std::error_code unknown;
  return fs::space(folder, unknown).available < 65536;
}

class Run : public LoopListener {
 public:
  Run(const Scenario& scenario, RunFolder& folder, RunResult earlier)
      : scenario_(scenario),
        folder_(folder),
        result_(std::move(earlier)),
        commands_(scenario, folder, result_.id, result_.seconds),
        is_resumed_(!result_.targets.empty()) {
    add_daemon_options(scenario, folder.path(), commands_.environment());
    for (const TargetSpec& spec : scenario.targets) {
      const auto known = std::ranges::find(result_.targets, spec.name, &TargetResult::name);
      const TargetResult before = known == result_.targets.end() ? TargetResult() : *known;
      targets_.push_back(
          std::make_unique<JvmTarget>(LocatorContext{scenario, spec, folder, commands_}, before));
      subjects_.push_back(
          {targets_.back().get(), {spec.name, before.first_iteration, scenario.policy.warmup}});
      if (known != result_.targets.end()) {
        subjects_.back().evidence = read_evidence(folder.path(), before, scenario.policy.warmup);
      }
    }
  }

  RunResult run() {
    const int iterations_before = result_.iterations;
    try {
      start();
      loop();
    } catch (const Failure& failure) {
      record(failure);
      for (Subject& subject : subjects_) subject.evidence.failure = {failure.what()};
    } catch (const Interrupted&) {
      is_interrupted_ = true;
    } catch (const std::exception& error) {
      const bool is_bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
      if (is_bad_input && result_.iterations == iterations_before) {
        clean_up();
        if (!is_resumed_) folder_.forget();
        throw;
      }
      trouble_ = fmt::format("leakloop could not go on: {}.", error.what());
    }
    if (!result_.log_tail.empty() && is_full(folder_.path())) {
      trouble_ = fmt::format("The disk of {} is full.", folder_.path().string());
    }
    clean_up();
    update_result(/*is_final=*/true);
    try {
      write_reports(folder_.path(), result_);
    } catch (const WriteError& error) {
      result_.notes.push_back(
          {NoteKind::kUnwritten, fmt::format("Reports are missing: {}.", error.what())});
    }
    return std::move(result_);
  }

  void sampled(const Sample& sample) override {
    result_.iterations = sample.iteration;
    // The folder must name the JVM before the journal holds a sample of it.
    const auto listed = std::ranges::find(result_.targets, sample.target, &TargetResult::name);
    if (listed == result_.targets.end() || listed->process.pid != sample.pid) refresh();
    folder_.append(sample);
    progress_.show(sample);
    refresh_.when_due([&] { refresh(); });
  }

  void followed(const Turnover& turnover) override { folder_.append(turnover); }

  void examined(const verdict::Evidence& evidence) override {
    folder_.append(evidence.dumps.back());
    refresh();
    progress_.show_finding(verdict::judge(evidence, scenario_.policy), evidence.target,
                           evidence.last_iteration());
  }

  void announce(const std::string& status) override { progress_.say(status); }

 private:
  void start() {
    const bool has_survivor = std::ranges::any_of(
        result_.targets, [](const TargetResult& target) { return is_alive(target.process); });
    restore_edits();
    replace_file(folder_.path() / "scenario.yaml", scenario_.text);
    refresh();
    announce(fmt::format("{}: running into {}", title_of(result_), folder_.path().string()));
    if (!scenario_.setup.empty() && !has_survivor)
      commands_.run(scenario_.setup, "setup", "setup.log");
    for (size_t index = 0; index < targets_.size(); ++index) {
      // A run of release 0.1.0 has no lives to go on from.
      verdict::Evidence& evidence = subjects_[index].evidence;
      if (targets_[index]->start() && evidence.lives.has_begun()) {
        targets_[index]->describe(evidence);
      } else if (!evidence.samples.empty()) {
        start_new_series(evidence);
      }
    }
    // A target with no sample yet starts with the others, wherever they are.
    for (Subject& subject : subjects_) {
      if (!is_resumed_ || !subject.evidence.samples.empty()) continue;
      subject.evidence = {subject.evidence.target,
                          skips_iteration_ ? result_.iterations + 1 : result_.iterations,
                          scenario_.policy.warmup};
    }
    refresh();
  }

  // After a gap of one, so that no sample of the old series counts as one of the new.
  void start_new_series(verdict::Evidence& evidence) {
    evidence = {evidence.target, result_.iterations + 1, scenario_.policy.warmup};
    skips_iteration_ = true;
    own_notes_.push_back(
        {NoteKind::kNewSeries,
         fmt::format("The run was resumed with a different JVM, or from an older release: a new "
                     "series starts at iteration {}, and only it counts.",
                     evidence.origin),
         evidence.target});
    announce(own_notes_.back().text);
  }

  void loop() {
    const int iteration = result_.iterations + (skips_iteration_ ? 1 : 0);
    progress_.count_from(subjects_.front().evidence.origin);
    Loop loop(subjects_, commands_, *this,
              {scenario_.policy, scenario_.max_failures, scenario_.dump_every}, iteration);
    loop.run();
    result_.iterations = loop.iteration();
    record(loop.failure().value_or(Failure("", "")));
    note_what_was_not_judged();
    for (const std::string& failure : loop.tolerated_failures()) {
      own_notes_.push_back({NoteKind::kFlaky, failure + " It is left out of the slope."});
    }
    std::vector<Defendant> defendants;
    defendants.reserve(targets_.size());
    for (size_t index = 0; index < targets_.size(); ++index)
      defendants.push_back({targets_[index].get(), &subjects_[index].evidence});
    hear_witnesses(defendants, commands_, *this, scenario_.policy, loop.iteration());
  }

  void record(const Failure& failure) {
    result_.log_tail = failure.log_tail;
    result_.failed_command = failure.command;
  }

  void note_what_was_not_judged() {
    const auto note = [&](std::string text, const std::string& target) {
      own_notes_.push_back({NoteKind::kNotJudged, std::move(text), target});
    };
    std::vector<int> other_workers = gradle::workers_of(commands_.marker());
    for (size_t index = 0; index < targets_.size(); ++index) {
      const TargetSpec& spec = scenario_.targets[index];
      const int pid = targets_[index]->facts().process.pid;
      std::erase(other_workers, pid);
      std::ranges::copy(targets_[index]->notes(), std::back_inserter(own_notes_));
      if (spec.kind == TargetSpec::Kind::kWorker) {
        if (pid != 0 && !counts(index)) note(subjects_[index].evidence.obstacle, spec.name);
      } else if (!counts(index)) {
        note(fmt::format("No {} daemon was seen to serve the builds.", spec.name), "");
      } else if (targets_[index]->shares_builds()) {
        note(
            "Another daemon of this kind served the builds too; to judge it, add a target with "
            "`match`.",
            spec.name);
      }
    }
    if (other_workers.empty() || !subjects_.front().evidence.obstacle.empty()) return;
    note(gradle::describe_late_workers(other_workers.size()), "");
  }

  void restore_edits() {
    for (const Edits::Restored& file : commands_.edits().restore()) {
      if (file.differs) own_notes_.push_back({NoteKind::kCleanup, file.describe()});
    }
  }

  // Each step is taken whatever became of the one before.
  void clean_up() {
    folder_.release_reserve();
    commands_.depend_on_nothing();
    const auto attempt = [&](const auto& step) {
      const CleanupScope cleanup;
      try {
        step();
      } catch (const std::exception& error) {
        own_notes_.push_back(
            {NoteKind::kCleanup, fmt::format("While cleaning up: {}", error.what())});
      }
    };
    attempt([&] { restore_edits(); });
    for (const auto& target : targets_) attempt([&] { target->finish_recording(); });
    for (const auto& target : targets_) attempt([&] { target->stop(); });
    if (scenario_.teardown.empty()) return;
    attempt([&] { commands_.run(scenario_.teardown, "teardown", "teardown.log"); });
    // A daemon that teardown started is leakloop's too.
    for (const auto& target : targets_) attempt([&] { target->stop(); });
  }

  void refresh() {
    update_result(/*is_final=*/false);
    write_reports(folder_.path(), result_);
  }

  // An optional daemon counts only if it appeared, or if no target did. A worker that was lost
  // counts only if it had been convicted.
  bool counts(size_t index) const {
    if (const verdict::Evidence& evidence = subjects_[index].evidence;
        scenario_.targets[index].kind == TargetSpec::Kind::kWorker && !evidence.obstacle.empty()) {
      return verdict::judge(evidence, scenario_.policy).verdict == Verdict::kLeak;
    }
    const auto appeared = [](const Subject& subject) { return !subject.evidence.samples.empty(); };
    return !scenario_.targets[index].optional || appeared(subjects_[index]) ||
           targets_[index]->facts().process.pid != 0 ||
           (index == 0 && std::ranges::none_of(subjects_, appeared));
  }

  void update_result(bool is_final) {
    std::vector<const verdict::Evidence*> evidence;
    result_.targets.clear();
    for (size_t index = 0; index < subjects_.size(); ++index) {
      if (!counts(index)) continue;
      evidence.push_back(&subjects_[index].evidence);
      result_.targets.push_back(targets_[index]->facts());
    }
    verdict::Judgement judgement = verdict::judge_all(evidence, scenario_.policy);
    for (size_t index = 0; index < evidence.size(); ++index) {
      TargetResult& target = result_.targets[index];
      target.verdict = judgement.by_target[index];
      verdict::describe_series(*evidence[index], target);
    }
    result_.verdict = judgement.verdict;
    result_.reason = reports::reason_of(judgement);
    const std::string so_far = count_of(result_.iterations, "iteration");
    if (!is_final) {
      overrule(judgement, Verdict::kRunning, fmt::format("Still running, after {}.", so_far));
    } else if (is_interrupted_) {
      overrule(judgement, Verdict::kInterrupted, fmt::format("Interrupted after {}.", so_far));
    } else if (!trouble_.empty() && judgement.verdict != Verdict::kLeak) {
      overrule(judgement, Verdict::kInconclusive, trouble_);
    }

    result_.leaks = std::move(judgement.leaks);
    result_.notes = std::move(judgement.notes);
    result_.notes.insert(result_.notes.end(), own_notes_.begin(), own_notes_.end());
    result_.seconds = commands_.seconds();
  }

  void overrule(const verdict::Judgement& judgement, Verdict verdict, std::string reason) {
    if (judgement.verdict == Verdict::kLeak) {
      reason += " " + result_.reason;
    } else if (!judgement.leaks.empty()) {
      reason += " Not confirmed: " + reports::headline_of(judgement.leaks, "may leak");
    }
    result_.verdict = verdict;
    result_.reason = std::move(reason);
    for (TargetResult& target : result_.targets) {
      if (target.verdict != Verdict::kLeak) target.verdict = verdict;
    }
  }

  const Scenario& scenario_;
  RunFolder& folder_;
  RunResult result_;
  Commands commands_;
  bool is_resumed_;
  bool skips_iteration_ = false;
  std::vector<std::unique_ptr<JvmTarget>> targets_;
  std::vector<Subject> subjects_;
  Progress progress_{scenario_.policy};
  std::vector<Note> own_notes_;
  Refresh refresh_;
  bool is_interrupted_ = false;
  std::string trouble_;
};

}  // namespace

RunResult run_scenario(RunRequest request) {
  Scenario& scenario = request.scenario;
  for (const auto& [name, value] : request.cell) scenario.env[name] = value;
  RunFolder folder(request.folder, request.resumes);
  RunResult result = new_result(request);
  if (request.resumes && fs::exists(folder.path() / "result.json")) {
    std::variant<RunResult, Batch> stored = read_folder(folder.path());
    auto* earlier = std::get_if<RunResult>(&stored);
    if (earlier == nullptr || earlier->name != result.name || earlier->matrix != result.matrix) {
      folder.release_reserve();
      throw InputError("{}: holds a run of another scenario", request.folder.string());
    }
    result = std::move(*earlier);
    if (result.verdict != Verdict::kRunning && result.verdict != Verdict::kInterrupted) {
      folder.release_reserve();
      return result;
    }
    if (scenario.is_suite()) {
      folder.release_reserve();
      throw InputError(
          "{}: a test suite cannot go on where it stopped; run it anew, without --resume",
          request.folder.string());
    }
    result.command = request.command;  // It has the settings of this resume too.
  }
  if (scenario.is_suite()) return run_suite(scenario, folder, std::move(result));
  return Run(scenario, folder, std::move(result)).run();
}

}  // namespace leakloop
