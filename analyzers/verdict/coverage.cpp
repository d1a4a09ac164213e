#include "analyzers/verdict/coverage.h"

#include <algorithm>
#include <span>
#include <vector>

#include "analyzers/verdict/gains.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/thresholds.h"

namespace leakloop::verdict {
namespace {

using TypeEntry = std::pair<const std::string, TypeHistory>;

// The type that the loop is about: of those that it made again and again, the one whose loaders
// defined the most classes. Null if it made no loader after the warm-up.
const TypeEntry* main_type_of(const Lives& lives) {
  const auto weight = [](const TypeEntry& entry) {
    return std::tuple(std::min(entry.second.judged_generations, kLeastGenerations),
                      entry.second.judged_classes, entry.second.judged_generations);
  };
  const auto main = std::ranges::max_element(lives.types(), {}, weight);
  return main == lives.types().end() || main->second.judged_generations == 0 ? nullptr : &*main;
}

// A redeploy that worked at first may have stopped working, and its host still allocates.
bool is_about_loaders(const Evidence& evidence, const Policy& policy) {
  const auto was_remade = [](const TypeEntry& entry) {
    return entry.second.generations >=
           (entry.second.judged_generations > 0 ? 2 : kLeastGenerations);
  };
  return policy.is_about_loaders || evidence.loop_builds() ||
         std::ranges::any_of(evidence.lives.types(), was_remade);
}

// Reflection and method handles load and unload a few classes in any JVM, so without generations
// most iterations must be busy. Early work proves nothing if the redeploy has stopped working
// since.
bool is_idle(const Evidence& evidence, const Policy& policy) {
  const Totals& totals = evidence.totals;
  const int last_third = evidence.last_iteration() - (totals.judged + 2) / 3;
  const bool made_generations =
      std::ranges::any_of(evidence.lives.types(), [&](const TypeEntry& entry) {
        return entry.second.judged_generations >= std::min(kLeastJudged, totals.judged) &&
               entry.second.newest_generation > last_third;
      });
  const Totals::Work& work =
      is_about_loaders(evidence, policy) ? totals.on_classes : totals.of_any_kind;
  return !made_generations &&
         (2 * work.iterations < totals.judged || work.last_iteration <= last_third);
}

// A host that catches OutOfMemoryError goes on answering, and its counts level off.
bool is_stopped_by_cap(const Evidence& evidence) {
  const int64_t cap = evidence.caps.metaspace;
  if (cap == 0 || evidence.samples.empty()) return false;
  const Series committed = after_warmup(evidence, &Sample::metaspace_committed);
  int64_t margin = cap / 25;
  for (size_t index = 1; index < committed.size(); ++index) {
    margin =
        std::max(margin, (committed[index] - committed[index - 1]) / evidence.samples.stride());
  }
  const Sample& last = evidence.last_sample();
  return !evidence.shortage && last.metaspace_committed + margin >= cap &&
         total_loaders(last.families) >
             total_loaders(evidence.samples.from(evidence.origin + 1).families);
}

}  // namespace

std::optional<Ground> lack_of_coverage(const Evidence& evidence, const Policy& policy) {
  if (is_stopped_by_cap(evidence)) return ground::StoppedByCap();
  const int judged = evidence.totals.judged;
  const int needed = policy.mode == Mode::kTrend ? kLeastJudged : 1;
  if (judged < needed) return ground::TooFewIterations{judged, needed};
  if (policy.allow_idle || !is_idle(evidence, policy)) return std::nullopt;
  const TypeEntry* main = main_type_of(evidence.lives);
  return ground::Idle{judged, main == nullptr ? 0 : main->second.judged_generations,
                      is_about_loaders(evidence, policy)};
}

// The first build may have had work left from before. A plugin that makes a loader while the
// build is configured can leak it even when no task runs.
bool is_futile(const Evidence& evidence, const Policy& policy) {
  constexpr size_t kBuilds = 3;
  const std::vector<Sample>& samples = evidence.samples.kept();
  const auto did_nothing = [](const Sample& sample) {
    return sample.up_to_date && sample.loaders_made == 0;
  };
  return !policy.allow_idle && samples.size() == kBuilds &&
         std::ranges::all_of(std::span(samples).subspan(1), did_nothing);
}

ground::Acquitted coverage_of(const Evidence& evidence, const Policy& policy) {
  ground::Acquitted coverage{.iterations = evidence.iterations(),
                             .seconds = evidence.seconds - evidence.samples.kept().front().seconds};
  // A leak of one generation in N escapes 3N generations once in twenty runs.
  constexpr int kGenerationsToShowOne = 3;
  // The samples of earlier releases say nothing of objects, nor of the process's memory.
  if (evidence.totals.judged >= kLeastJudged && evidence.last_sample().resident > 0) {
    coverage.objects = {std::min(evidence.totals.judged, kLongestStretch) / kGenerationsToShowOne,
                        gains::allowance_of(policy, evidence.loop_builds())};
  }
  const TypeEntry* main = main_type_of(evidence.lives);
  if (main == nullptr) return coverage;
  coverage.loader_type = main->first;
  coverage.generations = main->second.generations;
  coverage.judged_generations = main->second.judged_generations;
  coverage.rarest_leak = coverage.judged_generations / kGenerationsToShowOne;
  return coverage;
}

}  // namespace leakloop::verdict
