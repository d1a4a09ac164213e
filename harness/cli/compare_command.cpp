// `compare`: two stored runs, both judged by the first one's assertions and caps.

#include <algorithm>

#include "analyzers/verdict/retrial.h"
#include "harness/cli/commands.h"
#include "harness/cli/output.h"
#include "harness/scenario/scenario.h"
#include "harness/store/run_folder.h"
#include "reports/reason_wording.h"

namespace leakloop::cli {
namespace {

// The folder of a watch has no scenario. Which leaks a run accepted shows in its notes, since
// their file may have changed since.
verdict::Policy policy_of(const fs::path& folder, const RunResult& run) {
  const fs::path file = folder / "scenario.yaml";
  verdict::Policy policy =
      fs::exists(file) ? load_policy(file) : verdict::Policy{.iterations = run.iterations};
  for (const Note& note : run.notes) {
    for (const Pin& pin : note.pins) {
      if (!pin.known.empty()) policy.known[pin.fingerprint] = pin.known;
    }
  }
  return policy;
}

// Earlier releases stored only the cap on metaspace.
Caps caps_for(const TargetResult& target, const RunResult& before) {
  const auto counterpart = std::ranges::find(before.targets, target.name, &TargetResult::name);
  Caps caps = target.caps;
  if (counterpart == before.targets.end()) return caps;
  caps.metaspace = counterpart->caps.metaspace;
  if (counterpart->caps.heap > 0) caps.heap = counterpart->caps.heap;
  return caps;
}

// Gives AFTER the verdict that it would have had under BEFORE's terms, where those differ.
Terms judge_by_terms_of(const RunResult& before, RunResult& after, const CompareOptions& folders) {
  const verdict::Policy own = policy_of(folders.after, after);
  const verdict::Policy other = policy_of(folders.before, before);
  const auto has_same_caps = [&](const TargetResult& target) {
    return caps_for(target, before) == target.caps;
  };
  const bool assert_the_same = verdict::assert_the_same(own, other);
  const bool has_verdict = after.verdict == Verdict::kPass || after.verdict == Verdict::kLeak;
  if (!has_verdict || (assert_the_same && std::ranges::all_of(after.targets, has_same_caps)))
    return Terms::kSame;
  // Release 0.1.0 stored no lives to judge by, and no cap had a say in its verdict. Nor has one in
  // that of a test suite.
  if (after.test_classes || !fs::exists(fs::path(folders.after) / kLivesFile))
    return assert_the_same ? Terms::kSame : Terms::kUnmatched;

  std::vector<verdict::Evidence> evidence;
  std::vector<const verdict::Evidence*> targets;
  evidence.reserve(after.targets.size());
  for (const TargetResult& target : after.targets) {
    targets.push_back(
        &evidence.emplace_back(read_final_evidence(folders.after, target, after.warmup)));
    evidence.back().caps = caps_for(target, before);
  }
  std::optional<verdict::Judgement> judgement = verdict::judge_again(targets, own, other);
  if (!judgement) return Terms::kUnmatched;
  after.verdict = judgement->verdict;
  after.reason = reports::reason_of(*judgement);
  after.leaks = std::move(judgement->leaks);
  after.notes = std::move(judgement->notes);
  for (size_t index = 0; index < after.targets.size(); ++index)
    after.targets[index].verdict = judgement->by_target[index];
  return Terms::kOfBefore;
}

}  // namespace

int compare(const CompareOptions& options) {
  if (!options.html.empty()) check_writable(options.html);
  RunResult before = read_one_run(options.before);
  RunResult after = read_one_run(options.after);
  const Terms terms = judge_by_terms_of(before, after, options);
  const Comparison comparison = leakloop::compare(std::move(before), std::move(after), terms);
  print_result(comparison, options.json);
  if (!options.html.empty()) {
    const auto link_to = [&](const std::string& folder) {
      return reports::RunLink{
          folder, fs::proximate(fs::absolute(folder), fs::absolute(options.html).parent_path())};
    };
    replace_file(options.html,
                 reports::html(comparison, link_to(options.before), link_to(options.after)));
  }
  return exit_code(verdict_of(comparison));
}

}  // namespace leakloop::cli
