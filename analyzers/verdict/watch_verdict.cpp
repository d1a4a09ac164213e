#include <algorithm>

#include "analyzers/verdict/series.h"
#include "analyzers/verdict/verdict.h"

namespace leakloop::verdict {

Judgement judge_watch(const Evidence& evidence, const Policy& policy, Forced forced) {
  const bool was_collected = forced == Forced::kUnloading;
  Judgement judgement = judge(evidence, policy);
  judgement.reasons.front().early_stop.reset();  // A watch ends when its user wants.
  if (!was_collected) {
    // Garbage counts too, then. Only dumps and histograms have collected before they measured.
    if (judgement.verdict == Verdict::kPass) judgement.verdict = Verdict::kInconclusive;
    std::erase_if(judgement.notes, [&](const Note& note) {
      if (note.kind == NoteKind::kHeapGrowth) return forced == Forced::kNothing;
      return note.kind != NoteKind::kThreadGrowth && note.kind != NoteKind::kDescriptorGrowth &&
             note.pins.empty();
    });
  }
  for (Note& note : judgement.notes) {
    if (auto* growth = note.remark ? std::get_if<remark::ResourceGrows>(&*note.remark) : nullptr)
      growth->is_watched = true;
  }
  auto* heap = std::get_if<ground::HeapGrows>(&judgement.reasons.front().ground);
  if (heap != nullptr && evidence.dumps.empty())
    heap->why = ground::HeapGrows::Why::kWatchedWithoutDumps;
  const bool has_own_words = !judgement.leaks.empty() || !evidence.obstacle.empty() ||
                             judgement.verdict != Verdict::kInconclusive;
  const Series classes = after_warmup(evidence, &Sample::classes);
  const auto of_late = std::span(classes).last(classes.size() / 2);
  const Floors floors(of_late);
  const bool asks_for_dumps = floors.rise_twice() && evidence.dumps.empty();
  if (has_own_words || (was_collected && !asks_for_dumps)) return judgement;
  ground::OnlyCounters counters{.samples = static_cast<int>(classes.size()),
                                .classes_rise = floors.rise_twice(),
                                .needs_dumps = asks_for_dumps};
  if (floors.window > 0) counters.classes_per_sample = slope(of_late) / evidence.samples.stride();
  judgement.reasons.front() = {evidence.target, counters};
  return judgement;
}

}  // namespace leakloop::verdict
