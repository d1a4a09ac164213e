#include "harness/loop/loop.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "analyzers/model/loader_types.h"
#include "support/text.h"

namespace leakloop {
namespace {

using verdict::Step;

constexpr double kLingeringPace = 1;  // Seconds an iteration.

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
  for (const Sample& sample : subjects_.front().evidence.samples) {
    if (!sample.failed) continue;
    tolerated_.push_back(
        fmt::format("Iteration {} failed, before the run was resumed.", sample.iteration));
  }
}

void Loop::run() {
  try {
    for (Subject& subject : subjects_) {
      if (subject.evidence.samples.empty()) take_sample(subject, 0, false);
    }
    for (Step::Kind before = Step::Kind::kIterate;;) {
      Step::Kind most_urgent = Step::Kind::kDone;
      for (Subject& subject : subjects_) most_urgent = std::min(most_urgent, advance(subject));
      if (most_urgent == Step::Kind::kDone) break;
      const bool lingers = most_urgent == Step::Kind::kLinger;
      if (std::exchange(before, most_urgent) != most_urgent && lingers) {
        listener_.announce(
            "threads that may end hold the loaders; looping for up to two minutes, to see if they "
            "do");
      }
      const double start = workload_.seconds();
      iterate();
      if (lingers) workload_.pause(start + kLingeringPace - workload_.seconds());
    }
    for (Subject& subject : subjects_) {
      unless_obstructed(subject, [&] {
        if (settings_.policy.dump_when == verdict::DumpWhen::kAlways)
          subject.target->keep_dump(iteration_);
        subject.evidence.growing_classes = subject.target->growing_classes(iteration_);
      });
    }
  } catch (const Failure& failure) {
    record(failure);
  }
  for (Subject& subject : subjects_) subject.target->describe(subject.evidence);
}

// Takes the steps that need no iteration. Returns the one that does, or kDone.
Step::Kind Loop::advance(Subject& subject) {
  using enum Step::Kind;
  verdict::Evidence& evidence = subject.evidence;
  while (true) {
    const Step step = verdict::next_step(evidence, settings_.policy);
    if (step.kind == kIterate || step.kind == kLinger || step.kind == kDone) return step.kind;
    unless_obstructed(subject, [&] {
      if (step.kind == kOpenInquiry) evidence.inquiries.push_back({iteration_, step.suspects});
      if (step.kind == kSettle) settle(subject, step.goals);
      if (step.kind == kDumpBaseline) dump_baseline(subject);
      if (step.kind != kDump) return;
      verdict::Inquiry& inquiry = evidence.inquiries.back();
      const verdict::DumpFindings* earlier = evidence.baseline ? &*evidence.baseline : nullptr;
      if (!inquiry.dumps.empty()) earlier = &inquiry.dumps.back();
      inquiry.dumps.push_back(dump(subject, inquiry.suspects, earlier));
    });
  }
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

void Loop::take_sample(Subject& subject, double command_seconds, bool failed) {
  unless_obstructed(subject, [&] {
    const int baseline = subject.evidence.origin + settings_.policy.warmup;
    std::optional<Sample> sample = subject.target->sample(iteration_, baseline);
    if (!sample) return;
    sample->target = subject.evidence.target;
    sample->iteration = iteration_;
    sample->seconds = workload_.seconds();
    sample->command_seconds = command_seconds;
    sample->failed = failed;
    if (subject.evidence.samples.empty()) subject.target->describe(subject.evidence);
    subject.evidence.samples.push_back(*sample);
    listener_.sampled(*sample);
    if (settings_.dump_every > 0 && iteration_ > 0 && iteration_ % settings_.dump_every == 0) {
      subject.target->keep_dump(iteration_);
    }
  });
}

void Loop::settle(Subject& subject, const std::map<std::string, int>& goals) {
  const double limit = settings_.policy.settle;
  listener_.announce(fmt::format("{}: loaders are above their baseline; waiting up to {}",
                                 subject.evidence.target, format_duration(limit)));
  LoaderCounts counts = subject.evidence.samples.back().families;
  const auto is_above = [&](const auto& goal) {
    return loaders_of(counts, goal.first) > goal.second;
  };
  const double deadline = workload_.seconds() + limit;
  while (std::ranges::any_of(goals, is_above) && workload_.seconds() < deadline) {
    workload_.pause(std::min(std::max(0.25, limit / 20), deadline - workload_.seconds()));
    counts = subject.target->recount();
  }
  subject.evidence.settlings.push_back({iteration_, std::move(counts)});
}

verdict::DumpFindings Loop::dump(Subject& subject, const std::vector<verdict::Suspect>& suspects,
                                 const verdict::DumpFindings* earlier) {
  listener_.announce(
      fmt::format("{}: heap dump after iteration {}", subject.evidence.target, iteration_));
  const std::vector<Family>* before = earlier == nullptr ? nullptr : &earlier->families;
  // Stamped like the last sample, which is the only clock that the planner has.
  return {iteration_, subject.evidence.samples.back().seconds,
          subject.target->examine(iteration_, types_of(suspects), before)};
}

void Loop::dump_baseline(Subject& subject) {
  std::vector<verdict::Suspect> all;
  for (const auto& [type, count] : subject.evidence.samples.back().families) {
    if (can_leak(type)) all.push_back({type});
  }
  subject.evidence.baseline = dump(subject, all, nullptr);
}

void Loop::record(const Failure& failure) {
  log_tail_ = failure.log_tail;
  for (Subject& subject : subjects_) {
    verdict::Evidence& evidence = subject.evidence;
    evidence.mishap = subject.target->diagnose(failure.log_tail);
    if (!evidence.mishap) {
      evidence.mishap = {failure.what()};
      continue;
    }
    if (evidence.mishap->text != failure.what()) {
      evidence.mishap->text += fmt::format(" {}", failure.what());
    }
    verdict::Inquiry inquiry = verdict::post_mortem_inquiry(evidence, settings_.policy);
    unless_obstructed(subject, [&] {
      auto families = subject.target->post_mortem(iteration_ + 1, types_of(inquiry.suspects));
      if (!families) return;
      inquiry.dumps.push_back(
          {evidence.last_iteration(), workload_.seconds(), *std::move(families)});
      evidence.inquiries.push_back(std::move(inquiry));
    });
  }
  // One target that ran out of metaspace explains the failure that the others saw.
  const auto ran_out = std::ranges::find_if(subjects_, [](const Subject& subject) {
    return subject.evidence.mishap && subject.evidence.mishap->out_of_metaspace;
  });
  for (Subject& subject : subjects_) {
    if (ran_out == subjects_.end() || &subject == &*ran_out) continue;
    subject.evidence.mishap.reset();
    subject.evidence.obstacle = "The run ended early, when another target ran out of metaspace.";
  }
}

}  // namespace leakloop
