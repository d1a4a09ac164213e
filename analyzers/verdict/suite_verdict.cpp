// From the pins of each test JVM to the verdict on the suite.

#include <algorithm>
#include <cmath>
#include <map>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/acceptance.h"
#include "analyzers/verdict/room.h"
#include "analyzers/verdict/suite_rule.h"
#include "analyzers/verdict/thresholds.h"
#include "analyzers/verdict/verdict.h"

namespace leakloop::verdict {
namespace {

void add_unless_there(const std::vector<std::string>& more, std::vector<std::string>& names) {
  std::ranges::copy_if(more, std::back_inserter(names), [&](const std::string& name) {
    return std::ranges::count(names, name) == 0;
  });
}

// Forks share a suite's classes, so one fix shows in each of them.
void merge(const Pin& other, Pin& pin) {
  if (!pin.suite || !other.suite) return;
  add_unless_there(other.suite->tests, pin.suite->tests);
  add_unless_there(other.suite->possible_tests, pin.suite->possible_tests);
  pin.suite->finished_tests += other.suite->finished_tests;
  pin.suite->steps += other.suite->steps;
  if (!pin.pile || !other.pile) return;
  pin.pile->count += other.pile->count;
  for (const auto measure : {&Cost<int64_t>::heap_bytes, &Cost<int64_t>::direct_bytes,
                             &Cost<int64_t>::threads, &Cost<int64_t>::descriptors})
    pin.pile->cost.*measure += other.pile->cost.*measure;
}

bool is_convicted(const Leak& leak) {
  const Pin& pin = leak.pins.front();
  return pin.ruling && convicts_tests(*pin.ruling);
}

// Small tables that grow with the program's code are what every suite has by the dozen.
std::optional<NoteKind> kind_of_note_in_suite(const Leak& leak) {
  const Pin& pin = leak.pins.front();
  if (is_convicted(leak)) return NoteKind::kKnownLeak;
  const SuiteGrowth growth = pin.suite.value_or(SuiteGrowth());
  const bool is_large = static_cast<double>(growth.step_bytes) >= kBytesThatATestClassMayAppend;
  if (pin.ruling == Ruling::kWithinLimit)
    return is_large && !growth.is_in_cache ? std::optional(NoteKind::kBounded) : std::nullopt;
  if (growth.finished_tests > 0 || (!pin.pile && pin.loaders > 1)) return NoteKind::kBounded;
  if (pin.pile && pin.pile->cost.threads > 0 && growth.steps > 1) return NoteKind::kThreadGrowth;
  if (pin.pile && pin.pile->cost.descriptors >= kLeastSteps) return NoteKind::kDescriptorGrowth;
  return is_large && pin.jar != kJdkSource ? std::optional(NoteKind::kHeapGrowth) : std::nullopt;
}

class SuiteJudge {
 public:
  SuiteJudge(std::span<const Evidence* const> jvms, const Policy& policy)
      : jvms_(jvms), policy_(policy) {}

  Judgement judge(const std::string& failure) {
    for (const Evidence* jvm : jvms_) {
      const size_t before = ruled_.size();
      if (!jvm->dumps.empty()) rule_on_dump(*jvm);
      const bool leaks = std::ranges::any_of(
          std::span(ruled_).subspan(before),
          [](const Leak& leak) { return is_convicted(leak) && leak.pins.front().known.empty(); });
      const bool is_clean = !is_brief(*jvm) && !doubt_of(*jvm);
      const Verdict otherwise = is_clean ? Verdict::kPass : Verdict::kInconclusive;
      result_.by_target.push_back(leaks ? Verdict::kLeak : otherwise);
    }
    merge_forks();
    for (Leak& leak : ruled_) file(std::move(leak));
    decide(failure);
    const bool has_verdict = result_.verdict == Verdict::kPass || result_.verdict == Verdict::kLeak;
    std::ranges::move(notes_on_entries(result_.leaks, result_.notes, policy_.known, has_verdict),
                      std::back_inserter(result_.notes));
    return std::move(result_);
  }

 private:
  static bool is_brief(const Evidence& jvm) {
    return jvm.suite.classes < kLeastSteps && jvm.obstacle.empty() && !jvm.failure;
  }

  static std::optional<Reason> doubt_of(const Evidence& jvm) {
    if (jvm.failure) return Reason{"", ground::Obstructed(), jvm.failure->text};
    if (!jvm.obstacle.empty()) return Reason{"", ground::Obstructed(), jvm.obstacle};
    if (!jvm.suite.has_overlapped) return std::nullopt;
    return Reason{"", ground::SuiteUnfit{ground::SuiteUnfit::Why::kParallel}};
  }

  Pin ruled(Pin pin, std::string known) const {
    const SuiteGrowth growth = pin.suite.value_or(SuiteGrowth());
    const Ruling ruling = rule_on_tests(pin, growth, policy_);
    const bool grows = convicts_tests(ruling) || ruling == Ruling::kWithinBudget;
    pin.ruling = ruling;
    pin.state = grows ? PinState::kGrowing : PinState::kBounded;
    if (convicts_tests(ruling)) pin.known = std::move(known);
    return pin;
  }

  // A carried loader goes with the loader that carries it, so its own pin is not judged.
  void rule_on_dump(const Evidence& jvm) {
    const DumpFindings& dump = jvm.dumps.back();
    const Acceptance acceptance(dump, policy_.known);
    for (const Family& family : dump.families) {
      for (const Holding& holding : family.holdings) {
        if (holding.pin.carried) continue;
        Leak& leak = ruled_.emplace_back(leak_of(family));
        leak.target = jvm.target;
        leak.pins = {ruled(holding.pin, acceptance.reason_for(holding.pin))};
        leak.metaspace_bytes = std::llround(metaspace_per_class(family.type, dump.iteration, jvm) *
                                            static_cast<double>(family.freed_classes));
      }
    }
    for (const Pin& pin : dump.objects ? dump.objects->pins : std::vector<Pin>()) {
      const auto known = policy_.known.find(pin.fingerprint);
      ruled_.push_back(
          leak_of_objects(ruled(pin, known == policy_.known.end() ? "" : known->second)));
      ruled_.back().target = jvm.target;
    }
  }

  // Each fork is ruled on by itself, since each makes its own fixtures once.
  void merge_forks() {
    std::ranges::stable_sort(ruled_, std::greater(), [](const Leak& leak) {
      return std::pair(is_convicted(leak), leak.retained_bytes);
    });
    std::vector<Leak> merged;
    std::map<std::string, size_t> places;
    for (Leak& leak : ruled_) {
      const auto [place, is_new] = places.try_emplace(leak.pins.front().fingerprint, merged.size());
      if (is_new) {
        merged.push_back(std::move(leak));
      } else if (Leak& first = merged[place->second]; is_convicted(first)) {
        merge(leak.pins.front(), first.pins.front());
      }
    }
    ruled_ = std::move(merged);
  }

  void file(Leak leak) {
    constexpr int kMostOfAKind = 3;
    if (is_convicted(leak) && leak.pins.front().known.empty()) {
      result_.leaks.push_back(std::move(leak));
      return;
    }
    const std::optional<NoteKind> kind = kind_of_note_in_suite(leak);
    if (!kind || (kind != NoteKind::kKnownLeak &&
                  std::ranges::count(result_.notes, *kind, &Note::kind) == kMostOfAKind))
      return;
    result_.notes.push_back({.kind = *kind,
                             .target = leak.target,
                             .pins = std::move(leak.pins),
                             .remark = remark::KeptByTests()});
  }

  void conclude(Verdict verdict, Reason reason) {
    result_.verdict = verdict;
    result_.reasons = {std::move(reason)};
  }

  // A module with a class or two is common, and is passed over while most classes ran elsewhere.
  void decide(const std::string& failure) {
    using enum ground::SuiteUnfit::Why;
    remark::BriefJvms brief;
    ground::SuiteAcquitted judged{
        .bytes_per_class = bytes_allowed_for_a_class(policy_),
        .has_accepted_leaks =
            std::ranges::count(result_.notes, NoteKind::kKnownLeak, &Note::kind) > 0};
    std::optional<Reason> doubt;
    for (const Evidence* jvm : jvms_) {
      if (!doubt) doubt = doubt_of(*jvm);
      (is_brief(*jvm) ? brief.jvms : judged.jvms) += jvm->suite.classes > 0 ? 1 : 0;
      (is_brief(*jvm) ? brief.classes : judged.classes) += jvm->suite.classes;
      judged.dumps += is_brief(*jvm) ? 0 : static_cast<int>(jvm->dumps.size());
    }
    const bool is_unfit = judged.classes <= brief.classes;
    if (brief.classes > 0 && !is_unfit)
      result_.notes.push_back({.kind = NoteKind::kNotJudged, .remark = brief});
    if (!failure.empty()) {
      conclude(Verdict::kFailed, {"", ground::SuiteConvicted(), failure});
    } else if (!result_.leaks.empty()) {
      conclude(Verdict::kLeak, {"", ground::SuiteConvicted()});
    } else if (doubt) {
      conclude(Verdict::kInconclusive, *doubt);
    } else if (is_unfit) {
      const auto few = brief.classes == 0 ? kNoTests : kTooFewClasses;
      const bool has_many_jvms = brief.classes >= kLeastSteps;
      conclude(Verdict::kInconclusive,
               {"", ground::SuiteUnfit{has_many_jvms ? kJvmForEachClass : few, brief.classes}});
    } else {
      conclude(Verdict::kPass, {"", judged});
    }
  }

  std::span<const Evidence* const> jvms_;
  const Policy& policy_;
  std::vector<Leak> ruled_;  // Each has one pin, and is a leak only if that is convicted.
  Judgement result_;
};

}  // namespace

Judgement judge_suite(std::span<const Evidence* const> jvms, const Policy& policy,
                      const std::string& failure) {
  return SuiteJudge(jvms, policy).judge(failure);
}

}  // namespace leakloop::verdict
