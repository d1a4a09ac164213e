#include <algorithm>

#include <fmt/core.h>

#include "analyzers/verdict/inquiry.h"
#include "analyzers/verdict/series.h"
#include "analyzers/verdict/verdict.h"

namespace leakloop::verdict {

Judgement judge_watch(const Evidence& evidence, const Policy& policy, bool was_collected) {
  Evidence counted = evidence;
  counted.inquiries.clear();
  Judgement judgement = judge(counted, policy);
  if (!was_collected) {  // Garbage counts too, then.
    if (judgement.verdict == Verdict::kPass) judgement.verdict = Verdict::kInconclusive;
    std::erase_if(judgement.notes, [&](const Note& note) {
      return note.kind != NoteKind::kHeapGrowth || evidence.growing_classes.empty();
    });
  }
  const Series classes = after_warmup(evidence, policy, &Sample::classes);
  const bool still_rises = Floors(std::span(classes).last(classes.size() / 2)).rise_twice();
  if (judgement.verdict != Verdict::kFailed && judgement.verdict != Verdict::kPass &&
      evidence.obstacle.empty() && (still_rises || !was_collected)) {
    judgement.reason =
        fmt::format("Loaded classes {} ({:+.1f} a sample). {}",
                    still_rises ? "keep rising" : "do not keep rising", slope(classes),
                    still_rises ? "Only two dumps can tell a leak from a cache: see --dump-at."
                                : "But counters alone cannot rule out a leak: see --gc.");
  }
  for (const Inquiry& inquiry : evidence.inquiries) {
    for (const Suspect& suspect :
         inquiry.dumps.size() < 2 ? std::vector<Suspect>() : inquiry.suspects) {
      if (!still_rises || !grew_strongly(inquiry, suspect, evidence, policy)) continue;
      std::ranges::move(leaks_of(inquiry, suspect, evidence, policy),
                        std::back_inserter(judgement.leaks));
    }
  }
  if (!judgement.leaks.empty()) {
    judgement.verdict = Verdict::kLeak;
    judgement.reason = conviction(judgement.leaks);
  }
  return judgement;
}

}  // namespace leakloop::verdict
