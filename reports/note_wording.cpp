#include "reports/note_wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/fact_wording.h"
#include "reports/object_wording.h"
#include "reports/reason_wording.h"
#include "reports/remedies.h"
#include "reports/suite_wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

std::string outlook_words(const remark::SoftlyHeld& soft) {
  using enum remark::SoftlyHeld::Outlook;
  const std::string expiry = format_duration(soft.seconds_to_expire);
  switch (soft.outlook) {
    case kFreedInTime:
      return "The JVM will not die of them: it frees them when the heap runs short or metaspace is "
             "full.";
    case kUnknown:
      return "The JVM frees them when the heap runs short or metaspace is full; but a Gradle "
             "daemon quits before that, at 80% of its metaspace cap.";
    case kNoCap:
      return "The daemon will not die of them: it has no metaspace cap to quit at, and frees them "
             "when the heap runs short.";
    case kWithinLimit:
      return fmt::format(
          "The daemon will not die of them: their holder keeps about {} at most, and those fit.",
          soft.limit);
    case kLevelledOff:
      return "The daemon will not die of them: they no longer take up more of its metaspace.";
    case kExpireFirst:
      return fmt::format(
          "The daemon will not die of them at this pace: its metaspace would last until about "
          "build {}, and the JVM frees them sooner, once they have not been used for about {}.",
          soft.last_build, expiry);
    case kQuits:
      return fmt::format(
          "But at about build {} the daemon will have used 80% of its metaspace cap, and it quits "
          "once it notices. Raise -XX:MaxMetaspaceSize, or set -XX:SoftRefLRUPolicyMSPerMB=0 to "
          "have them freed at once.",
          soft.last_build);
  }
  return "";
}

struct RemarkWording {
  const Note& note;

  std::string operator()(const remark::PinHolds& held) const {
    const Pin& pin = note.pins.front();
    const PinFacts facts = pin.facts.value_or(PinFacts());
    const std::string most = count_of(facts.most_held(), "old loader");
    if (pin.ruling == Ruling::kExpires || pin.ruling == Ruling::kWithinLimit) {
      if (pin.known.empty())
        return fmt::format("{}: a pin held up to {}, and its holder {}.", held.family, most,
                           limit_phrase(facts.limit));
    }
    switch (note.kind) {
      case NoteKind::kKnownLeak:
        return fmt::format("{} leaks {} through {}, which is accepted: {}", held.family,
                           count_of(pin.loaders, "loader"), title_of(pin), pin.known);
      case NoteKind::kSlowRelease:
        return fmt::format(
            "{}: up to {} piled up, but time frees them: the oldest went within {}. Held for good, "
            "this would be a leak.",
            held.family, most,
            format_duration(facts.freed_after.value_or(facts.oldest_went_after.value_or(0))));
      case NoteKind::kLetThrough:
        return fmt::format("{}: a pin holds {}, which assert.loaders.tolerance lets through.",
                           held.family, most);
      case NoteKind::kUnconfirmed:
        return fmt::format(
            "{}: a pin that holds {} still grew when the run ended, too early to tell a leak from "
            "a cache.",
            held.family, most);
      default:
        return fmt::format(
            "{}: a pin held at most {} in any dump, and {}.", held.family, most,
            facts.has_let_go()
                ? "lets old ones go"
                : "has gained none in " +
                      count_of(facts.last().iteration -
                                   (pin.generations.empty() ? 0 : pin.generations.back()),
                               "iteration"));
    }
  }

  std::string operator()(remark::ObjectsPileUp /*remark*/) const {
    const Pin& pin = note.pins.front();
    const std::string pace = pace_line(pin, pin.pile.value_or(Pile()), "gains");
    if (note.kind == NoteKind::kKnownLeak)
      return fmt::format("{} That is accepted: {}", pace, pin.known);
    if (pin.limit.seconds && pin.pile && pin.pile->unit == Pile::Unit::kThreads &&
        pin.ruling == Ruling::kExpires)
      return fmt::format("{} Each ends after idling for {}.", pace,
                         format_duration(*pin.limit.seconds));
    if (pin.ruling == Ruling::kExpires || pin.ruling == Ruling::kWithinLimit)
      return fmt::format("{} It {}.", pace, limit_phrase(pin.limit));
    if (note.kind == NoteKind::kSlowRelease) return pace + " But time frees them.";
    if (note.kind == NoteKind::kBounded)
      return pace + " It gains ever less, as a cache does that fills up.";
    if (note.kind == NoteKind::kUnconfirmed)
      return pace + " The run ended too early to tell a leak from a cache.";
    return pace +
           " That is within what this loop may keep; a lower budget under `assert` fails it.";
  }

  std::string operator()(remark::KeptByTests /*remark*/) const {
    const Pin& pin = note.pins.front();
    const std::string text = suite_line(pin, pin.suite.value_or(SuiteGrowth()));
    if (note.kind == NoteKind::kKnownLeak)
      return fmt::format("{} That is accepted: {}", text, pin.known);
    if (pin.limit.is_stated()) return fmt::format("{} It {}.", text, limit_phrase(pin.limit));
    return fmt::format("{} {} {}", text, tests_line(pin),
                       pin.ruling == Ruling::kWithinBudget
                           ? "That is within what a test class may add; a lower budget under "
                             "`assert` fails it."
                           : "That is too little to tell a leak from a fixture.");
  }

  std::string operator()(const remark::BriefJvms& brief) const {
    return fmt::format(
        "{} ran in {} with fewer than three each, which cannot show growth. Where that is not a "
        "small module, set reuseForks to true for Maven, or forkEvery to 0 for Gradle.",
        count_of(brief.classes, "test class"), count_of(brief.jvms, "JVM"));
  }

  std::string operator()(const remark::MayLeak& finding) const {
    return headline_of({finding.leak}, "may leak");
  }

  std::string operator()(const remark::Ignored& pile) const {
    return fmt::format(
        "{}: {} piled up, which assert.loaders.ignore lets through. Nothing was asked about what "
        "holds them.",
        pile.name, count_of(pile.loaders, "old loader"));
  }

  std::string operator()(const remark::SoftlyHeld& soft) const {
    return fmt::format("{}: {} held only through soft references, which is no leak. {}",
                       soft.family, count_of(soft.loaders, "loader"), outlook_words(soft));
  }

  std::string operator()(const remark::ClassesMultiply& growth) const {
    std::vector<std::string> parts;
    parts.reserve(growth.series.size());
    for (const ClassSeries& series : growth.series) {
      parts.push_back(fmt::format("{} of {}{}{}", series.count, series.pattern,
                                  series.source.empty() ? "" : " from ", series.source));
    }
    return fmt::format(
        "Metaspace rises while loaders do not: {} gains {:.1f} classes an iteration, and keeps "
        "them as long as it lives.{}",
        growth.loader_type, growth.per_iteration,
        parts.empty() ? ""
                      : fmt::format(" Loaded since the warm-up, and still there: {}.",
                                    fmt::join(parts, "; ")));
  }

  std::string operator()(const remark::ResourceGrows& growth) const {
    const Resource& resource = growth.resource;
    std::string text = fmt::format("{} rises by {} an iteration.", subject_of(resource),
                                   amount_of(resource, growth.per_iteration));
    for (const GrowingClass& each : growth.classes) {
      const std::string gain = each.is_in_bytes
                                   ? format_bytes(each.per_iteration)
                                   : fmt::format("{:.1f} instances", each.per_iteration);
      text += fmt::format(" {} gains {} an iteration.", each.name, gain);
    }
    if (resource.key == kResident.key) {
      return text +
             " Nothing in the heap or the metaspace explains that. Look for native memory "
             "that is not freed, as with -XX:NativeMemoryTracking=summary.";
    }
    if (growth.is_watched) return text + " Add --dump-at 0 to have the holder named.";
    if (growth.has_budget) return text;
    return text +
           fmt::format(" Set assert.{}.per_iteration to fail past that budget.", resource.key);
  }

  std::string operator()(const remark::CapTooSmall& metaspace) const {
    return fmt::format(
        "No loaders pile up, yet the metaspace cap of {} {}: the load itself needs that much. "
        "Raise the cap.",
        format_bytes(static_cast<double>(metaspace.cap)),
        metaspace.ran_out ? "ran out" : "is nearly used up");
  }

  std::string operator()(const remark::NothingUnloaded& run) const {
    return fmt::format("{} of {} iterations after the warm-up loaded classes and unloaded none.",
                       run.iterations, run.of_iterations);
  }

  std::string operator()(const remark::KnownEntry& entry) const {
    const std::string subject =
        fmt::format("The known leak {} ({})", entry.fingerprint, entry.reason);
    if (entry.accepted.empty()) return subject + " no longer occurs; remove its entry.";
    std::vector<std::string> titles;
    titles.reserve(entry.accepted.size());
    for (const Pin& pin : entry.accepted) titles.push_back(title_of(pin));
    return fmt::format(
        "{} accepts {} culprits: {}. `leakloop report --accept` replaces it with an entry for "
        "each; delete those that you do not accept.",
        subject, titles.size(), fmt::join(titles, "; "));
  }

  std::string operator()(remark::WipedDump /*remark*/) const {
    return "The strings of this dump were wiped, so threads have no names and loaders go by their "
           "classes. Give --classpath to have the lines found.";
  }

  std::string operator()(remark::SingleDump /*remark*/) const {
    return "One dump cannot tell a bounded cache from a leak. `leakloop run` repeats the redeploy, "
           "and shows whether these loaders keep growing.";
  }

  std::string operator()(const remark::SeveralDumps& file) const {
    return fmt::format("The file holds {} dumps; this is the last.", file.count);
  }

  std::string operator()(const remark::DamagedDump& dump) const {
    return fmt::format(
        "This is a partial analysis: the dump is damaged {}. Roots and references may be missing, "
        "so a leak may go unseen.",
        dump.damage);
  }
};

}  // namespace

std::string text_of(const Note& note) {
  return note.remark ? std::visit(RemarkWording{note}, *note.remark) : note.text;
}

}  // namespace leakloop::reports
