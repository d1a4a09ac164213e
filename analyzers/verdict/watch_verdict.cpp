#include <algorithm>

#include <fmt/format.h>

#include "analyzers/verdict/series.h"
#include "analyzers/verdict/verdict.h"
#include "support/text.h"

namespace leakloop::verdict {

Judgement judge_watch(const Evidence& evidence, const Policy& policy, Forced forced) {
  const bool was_collected = forced == Forced::kUnloading;
  Judgement judgement = judge(evidence, policy);
  if (!was_collected) {
    // Garbage counts too, then. Only dumps and histograms have collected before they measured.
    if (judgement.verdict == Verdict::kPass) judgement.verdict = Verdict::kInconclusive;
    std::erase_if(judgement.notes, [&](const Note& note) {
      if (note.kind == NoteKind::kHeapGrowth) return forced == Forced::kNothing;
      return note.kind != NoteKind::kThreadGrowth && note.kind != NoteKind::kDescriptorGrowth &&
             note.pins.empty();
    });
  }
  const bool has_own_words = !judgement.leaks.empty() || !evidence.obstacle.empty() ||
                             judgement.verdict != Verdict::kInconclusive;
  const Series classes = after_warmup(evidence, &Sample::classes);
  const auto of_late = std::span(classes).last(classes.size() / 2);
  const Floors floors(of_late);
  const bool asks_for_dumps = floors.rise_twice() && evidence.dumps.empty();
  if (has_own_words || (was_collected && !asks_for_dumps)) return judgement;
  const std::string trend =
      floors.window == 0 ? fmt::format("{} after the warm-up cannot show whether classes pile up.",
                                       count_of(std::ssize(classes), "sample"))
                         : fmt::format("Loaded classes {} ({:+.1f} a sample, of late).",
                                       floors.rise_twice() ? "keep rising" : "do not keep rising",
                                       slope(of_late) / evidence.samples.stride());
  judgement.reason =
      trend + (asks_for_dumps ? " Only dumps can tell a leak from a cache: see --dump-at."
                              : " Counters alone cannot rule out a leak: see --gc.");
  return judgement;
}

}  // namespace leakloop::verdict
