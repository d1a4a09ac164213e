#include "analyzers/verdict/coverage.h"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/format.h>

#include "analyzers/verdict/series.h"
#include "analyzers/verdict/thresholds.h"
#include "support/text.h"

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

// Reflection and method handles load and unload a few classes in any JVM, so without generations
// most iterations must be busy. Early work proves nothing if the redeploy has stopped working
// since.
bool is_idle(const Evidence& evidence) {
  const Totals& totals = evidence.totals;
  const int last_third = evidence.last_iteration() - (totals.judged + 2) / 3;
  const bool made_generations =
      std::ranges::any_of(evidence.lives.types(), [&](const TypeEntry& entry) {
        return entry.second.judged_generations >= std::min(kLeastJudged, totals.judged) &&
               entry.second.newest_generation > last_third;
      });
  return !made_generations &&
         (2 * totals.busy < totals.judged || totals.last_busy_iteration <= last_third);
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
  return !evidence.is_cut_short && last.metaspace_committed + margin >= cap &&
         total_loaders(last.families) >
             total_loaders(evidence.samples.from(evidence.origin + 1).families);
}

// A leak of one generation in N escapes 3N generations once in twenty runs.
std::string blind_spot(int generations) {
  constexpr int kGenerationsToShowOne = 3;
  const int rarest = generations / kGenerationsToShowOne;
  if (rarest < 2) return "A leak that spares most generations could have been missed.";
  return fmt::format("A leak rarer than one generation in {} could have been missed.", rarest);
}

}  // namespace

std::string lack_of_coverage(const Evidence& evidence, const Policy& policy) {
  if (is_stopped_by_cap(evidence)) {
    return "Loaders rose until the metaspace cap was full, so the cap may be all that stopped "
           "them. Raise it and run again.";
  }
  const int judged = evidence.totals.judged;
  if (judged == 0)
    return "No iteration came after the warm-up. Raise loop.iterations or lower loop.warmup.";
  if (policy.mode == Mode::kTrend && judged < kLeastJudged) {
    return fmt::format(
        "{} after the warm-up cannot rule out a leak. Run at least {} after it, or set "
        "assert.loaders.mode to strict.",
        count_of(judged, "iteration"), kLeastJudged);
  }
  if (!policy.allow_idle && is_idle(evidence)) {
    const TypeEntry* main = main_type_of(evidence.lives);
    return fmt::format(
        "The loop did next to nothing in the target: {} after the warm-up made {} of loaders, and "
        "classes did not keep coming or going to the end. Check that this is the right JVM and "
        "that the redeploy "
        "works, or set assert.allow_idle.",
        count_of(judged, "iteration"),
        count_of(main == nullptr ? 0 : main->second.judged_generations, "generation"));
  }
  return "";
}

// The first build may have had work left from before. A plugin that makes a loader while the
// build is configured can leak it even when no task runs.
std::string futility(const Evidence& evidence, const Policy& policy) {
  constexpr size_t kBuilds = 3;
  const std::vector<Sample>& samples = evidence.samples.kept();
  const auto did_nothing = [](const Sample& sample) {
    return sample.up_to_date && sample.loaders_made == 0;
  };
  if (policy.allow_idle || samples.size() != kBuilds ||
      !std::ranges::all_of(std::span(samples).subspan(1), did_nothing)) {
    return "";
  }
  return "Every task was up to date and no loader was made, in two builds in a row, so this loop "
         "cannot show a leak. Add --rerun-tasks, edit a file in loop.before, or set "
         "assert.allow_idle.";
}

std::string describe_coverage(const Evidence& evidence) {
  const double seconds = evidence.seconds - evidence.samples.kept().front().seconds;
  const std::string length = fmt::format("{} in {}", count_of(evidence.iterations(), "iteration"),
                                         format_duration(seconds));
  const TypeEntry* main = main_type_of(evidence.lives);
  if (main == nullptr) {
    return fmt::format(
        "{} made no loader after the warm-up, so a leak that needs a new one could not show.",
        length);
  }
  const auto& [type, history] = *main;
  return fmt::format("{} made {} of {}, {} after the warm-up. {}", length,
                     count_of(history.generations, "generation"),
                     type.substr(type.find_last_of(".$") + 1), history.judged_generations,
                     blind_spot(history.judged_generations));
}

}  // namespace leakloop::verdict
