#include "harness/loop/loop.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "analyzers/verdict/coverage.h"

namespace leakloop {
namespace {

using verdict::Step;

// An obstacle ends one target's part in the run, not the run.
template <class Work>
void unless_obstructed(Subject& subject, Work work) {
  if (!subject.evidence.obstacle.empty()) return;
  try {
    work();
  } catch (const Obstacle& obstacle) {
    subject.evidence.obstacle = obstacle.what();
  }
}

}  // namespace

Loop::Loop(std::span<Subject> subjects, Workload& workload, LoopListener& listener,
           LoopSettings settings, int iteration)
    : subjects_(subjects),
      workload_(workload),
      listener_(listener),
      settings_(std::move(settings)),
      iteration_(iteration) {
  tolerated_.resize(static_cast<size_t>(subjects_.front().evidence.totals.failed),
                    "An iteration failed, before the run was resumed.");
}

void Loop::run() {
  try {
    for (Subject& subject : subjects_) {
      if (subject.evidence.samples.empty()) take_sample(subject, 0, false);
    }
    for (bool goes_on = true; goes_on;) goes_on = take_next_step();
    for (Subject& subject : subjects_) {
      unless_obstructed(subject, [&] {
        if (settings_.policy.dump_when == verdict::DumpWhen::kAlways)
          subject.target->keep_dump(iteration_);
      });
    }
  } catch (const Failure& failure) {
    record(failure);
  } catch (const FutileLoop& futile) {
    for (Subject& subject : subjects_) subject.evidence.obstacle = futile.what();
  }
  for (Subject& subject : subjects_) subject.target->describe(subject.evidence);
}

// Returns whether the run goes on.
bool Loop::take_next_step() {
  using enum Step::Kind;
  Step step;
  const Subject* asking = nullptr;
  for (Subject& subject : subjects_) {
    const Step own = advance(subject);
    if (std::tie(own.kind, own.seconds) >= std::tie(step.kind, step.seconds)) continue;
    step = own;
    asking = &subject;
  }
  if (step.kind == kIterate) iterate();
  if (step.kind == kPause) pause(step.seconds);
  if (step.kind == kCutShort) cut_short(step.shortage, *asking);
  return step.kind != kDone && step.kind != kStop;
}

// A dump concerns one target alone, so it is taken at once. Returns the step after the dumps.
Step Loop::advance(Subject& subject) {
  while (true) {
    const Step step = settings_.plan(subject.evidence, settings_.policy);
    if (step.kind != Step::Kind::kDump) return step;
    unless_obstructed(subject, [&] { dump(subject); });
    verdict::Evidence& evidence = subject.evidence;
    if (step.is_only_for_objects) evidence.dump_trouble = std::exchange(evidence.obstacle, "");
  }
}

void Loop::cut_short(Shortage shortage, const Subject& asking) {
  const bool is_of_all = shortage == Shortage::kTime;
  listener_.announce(
      is_of_all
          ? "no more iterations: the time is up"
          : fmt::format("no more iterations: {} is about to run out of {}", asking.evidence.target,
                        shortage == Shortage::kContainer ? "memory" : name_of(shortage)));
  for (Subject& subject : subjects_)
    subject.evidence.shortage =
        is_of_all || &subject == &asking ? shortage : Shortage::kOfAnotherTarget;
}

void Loop::iterate() {
  const double start = workload_.seconds();
  bool failed = false;
  try {
    workload_.iterate(iteration_ + 1);
  } catch (const Failure& failure) {
    if (std::cmp_greater_equal(tolerated_.size(), settings_.max_failures)) throw;
    tolerated_.emplace_back(failure.what());
    listener_.announce(fmt::format("{} Going on.", failure.what()));
    failed = true;
  }
  ++iteration_;
  const double command_seconds = workload_.seconds() - start;
  for (Subject& subject : subjects_) take_sample(subject, command_seconds, failed);
}

void Loop::pause(double seconds) {
  if (!std::exchange(has_announced_wait_, true))
    listener_.announce(
        "slowing down, to see whether time frees what has piled up; that takes up to loop.confirm, "
        "by default 90 s");
  const double start = workload_.seconds();
  workload_.pause(seconds);
  for (Subject& subject : subjects_) {
    verdict::Evidence& evidence = subject.evidence;
    if (evidence.samples.empty()) continue;
    unless_obstructed(subject, [&] {
      follow(evidence, evidence.last_sample().pid, subject.target->recount(), true);
    });
  }
  const double end = workload_.seconds();
  for (Subject& subject : subjects_) subject.evidence.add_pause(end - start, end);
}

void Loop::take_sample(Subject& subject, double command_seconds, bool failed) {
  verdict::Evidence& evidence = subject.evidence;
  unless_obstructed(subject, [&] {
    std::optional<Reading> reading =
        subject.target->sample(iteration_, evidence.origin + settings_.policy.warmup);
    if (!reading) return;
    const bool is_first = evidence.samples.empty();
    Sample& sample = reading->sample;
    sample.loaders_made = follow(evidence, sample.pid, reading->census, false);
    sample.target = evidence.target;
    sample.iteration = iteration_;
    sample.seconds = workload_.seconds();
    sample.command_seconds = command_seconds;
    sample.failed = failed;
    evidence.add(sample);
    if (is_first) subject.target->describe(evidence);
    listener_.sampled(sample);
    if (verdict::is_futile(evidence, settings_.policy)) {
      throw FutileLoop(
          "Every task was up to date and no loader was made, in two builds in a row, so this loop "
          "cannot show a leak. Add --rerun-tasks, edit a file in loop.before, or set "
          "assert.allow_idle.");
    }
    if (settings_.dump_every > 0 && iteration_ > 0 && iteration_ % settings_.dump_every == 0) {
      subject.target->keep_dump(iteration_);
    }
  });
}

// Returns the number of loaders that were made since the census before.
int64_t Loop::follow(verdict::Evidence& evidence, int pid, const Census& census, bool in_pause) {
  const Turnover turnover = evidence.lives.follow(
      census, {evidence.target, pid, iteration_, workload_.seconds(), in_pause});
  if (turnover.is_news()) listener_.followed(turnover);
  return turnover.loaders_made();
}

void Loop::dump(Subject& subject) {
  verdict::Evidence& evidence = subject.evidence;
  listener_.announce(fmt::format("{}: heap dump after iteration {}", evidence.target, iteration_));
  has_announced_wait_ = false;
  const double start = workload_.seconds();
  follow(evidence, evidence.last_sample().pid, subject.target->dump(iteration_), false);
  examine(subject, start, /*post_mortem=*/false);
}

void Loop::examine(Subject& subject, double start, bool post_mortem) {
  verdict::Evidence& evidence = subject.evidence;
  DumpFindings found = subject.target->examine(evidence);
  evidence.add(DumpFindings{.target = evidence.target,
                            .pid = evidence.last_sample().pid,
                            .iteration = evidence.last_iteration(),
                            .seconds = start,
                            .paused_seconds = evidence.paused_seconds,
                            .cost_seconds = workload_.seconds() - start,
                            .post_mortem = post_mortem,
                            .families = std::move(found.families),
                            .objects = std::move(found.objects)});
  listener_.examined(evidence);
}

void Loop::record(const Failure& failure) {
  failure_ = failure;
  for (Subject& subject : subjects_) {
    verdict::Evidence& evidence = subject.evidence;
    evidence.failure = subject.target->diagnose(failure.log_tail);
    if (!evidence.failure) {
      evidence.failure = {failure.what()};
      continue;
    }
    if (evidence.failure->text != failure.what()) {
      evidence.failure->text += fmt::format(" {}", failure.what());
    }
    unless_obstructed(subject, [&] {
      const double start = workload_.seconds();
      if (subject.target->dump_post_mortem(iteration_ + 1) && !evidence.samples.empty()) {
        examine(subject, start, /*post_mortem=*/true);
      }
    });
  }
  // One target that ran out of metaspace explains the failure that the others saw.
  const auto ran_out = std::ranges::find_if(subjects_, [](const Subject& subject) {
    return subject.evidence.failure && subject.evidence.failure->out_of_metaspace;
  });
  for (Subject& subject : subjects_) {
    if (ran_out == subjects_.end() || &subject == &*ran_out) continue;
    subject.evidence.failure.reset();
    subject.evidence.obstacle = "The run ended early, when another target ran out of metaspace.";
  }
}

}  // namespace leakloop
