#include <algorithm>

#include <fmt/core.h>

#include "analyzers/verdict/series.h"
#include "analyzers/verdict/verdict.h"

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
  const bool still_rises = Floors(std::span(classes).last(classes.size() / 2)).rise_twice();
  if (!has_own_words && (!was_collected || (still_rises && evidence.dumps.empty()))) {
    judgement.reason = fmt::format("Loaded classes {} ({:+.1f} a sample). {}",
                                   still_rises ? "keep rising" : "do not keep rising",
                                   rate_of(evidence, &Sample::classes),
                                   still_rises && evidence.dumps.empty()
                                       ? "Only dumps can tell a leak from a cache: see --dump-at."
                                       : "But counters alone cannot rule out a leak: see --gc.");
  }
  return judgement;
}

}  // namespace leakloop::verdict
