#include "reports/reason_wording.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analyzers/model/finding.h"
#include "reports/fact_wording.h"
#include "reports/object_wording.h"
#include "reports/remedies.h"
#include "reports/wording.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

namespace ground = verdict::ground;

// A loader's label is what people call it, if that is one name: "shop", "plugin.jar".
std::string short_name_of(const Leak& leak) {
  constexpr size_t kLongestLabel = 60;
  const std::string_view rest =
      std::string_view(leak.family).substr(std::min(leak.type.size(), leak.family.size()));
  std::string type = simple_name_of(leak.type);
  if (rest.size() <= 3 || rest == " (various)") return type;
  if (rest.size() > kLongestLabel) {
    const size_t first_end = rest.find(", ");
    return first_end > kLongestLabel ? type : type.append(rest.substr(0, first_end)) + ", ...)";
  }
  const std::string_view label = rest.substr(2, rest.size() - 3);
  // Build tools and hosts give these names to the folders of any program.
  const bool says_nothing = full_match(label, "classes|main|webapp|ROOT|driver|.*\\*");
  return says_nothing || contains(label, " ") ? type.append(rest) : std::string(label);
}

std::string pace_of(const Finding& finding) {
  const std::vector<int>& generations = finding.pin().generations;
  if (generations.size() < 2) return count_of(finding.pin().loaders, "class loader");
  const double rate = finding.leak().per_iteration.value_or(0) * finding.pin().loaders /
                      std::max(1, finding.leak().loaders);
  if (rate > 1.5) return fmt::format("{:.0f} class loaders in each iteration", rate);
  if (rate > 0.75) return "a class loader in each iteration";
  return fmt::format("a class loader every {:.3g} iterations",
                     std::round(10 / std::max(rate, 1e-3)) / 10);
}

std::string grounds_for_objects(const PinFacts& facts) {
  const Limit& limit = facts.limit;
  if (limit.entries && limit.size <= *limit.entries) {
    return fmt::format("It {}, but the heap has room for only {} more.", limit_phrase(limit),
                       with_separators(facts.room.value_or(0)));
  }
  if (facts.has_no_remover()) return "Nothing ever removes them.";
  return fmt::format("It has only grown for {}.", format_duration(facts.last().oldest_seconds));
}

// Says what a conviction rests on, and for mere growth what it cannot rule out.
std::string grounds_of(const ground::PinConvicted& pin) {
  if (pin.facts.gains) return grounds_for_objects(pin.facts);
  if (pin.ruling == Ruling::kBreaksStrictMode)
    return "The strict mode allows no old loader to stay.";
  const PinFacts::AtDump& dump = pin.facts.dumps.at(pin.dump);
  const Limit& limit = pin.facts.limit;

  const std::string lasting =
      pin.facts.has_no_remover()
          ? "nothing ever removes them"
          : fmt::format("the oldest is {} old", format_duration(dump.oldest_seconds));
  if (pin.ruling == Ruling::kPilesUp)
    return fmt::format("They are closed, {}, and assert.loaders.max_held allows {}.", lasting,
                       pin.max_held);
  const bool has_passed_limit =
      (limit.entries &&
       std::max<int64_t>(limit.size, pin.facts.generations.count) > *limit.entries) ||
      (limit.seconds && dump.oldest_seconds > *limit.seconds);
  if (limit.is_stated() && !has_passed_limit) {
    const std::string excess =
        dump.closed > 0
            ? fmt::format("they are closed, and assert.loaders.max_held allows {}", pin.max_held)
            : fmt::format("the JVM has room for only {} more", pin.facts.room.value_or(0));
    return fmt::format("Their holder {}, but {}.", limit_phrase(limit), excess);
  }
  return fmt::format("{}{}, and there is no bound up to {}.",
                     static_cast<char>(std::toupper(lasting.front())), lasting.substr(1),
                     dump.held);
}

std::string early_stop_words(const verdict::EarlyStop& stop) {
  const std::string start = fmt::format(" The run stopped early, after {}, since ",
                                        count_of(stop.iterations, "iteration"));
  if (stop.shortage == Shortage::kTime) return start + "loop.duration was up.";
  if (stop.shortage == Shortage::kContainer)
    return start + "the JVM's container was about to run out of memory.";
  if (stop.shortage == Shortage::kOfAnotherTarget)
    return start + "another target was about to run out of memory.";
  return start + fmt::format("the JVM was about to run out of {}.", name_of(stop.shortage));
}

// Words the ground of one target's verdict.
struct GroundWording {
  std::vector<Leak> leaks;
  std::string trouble;

  std::string afterwards() const { return trouble.empty() ? "" : " " + trouble; }

  std::string operator()(const ground::PinConvicted& pin) const {
    if (!pin.budgets.overruns.empty())
      return headline_of(leaks, "leaks") + " " + (*this)(pin.budgets);
    return fmt::format("{} {}{}", headline_of(leaks, "leaks"), grounds_of(pin), afterwards());
  }

  std::string operator()(const ground::BudgetsBroken& broken) const {
    std::vector<std::string> sentences;
    sentences.reserve(broken.overruns.size());
    for (const auto& [resource, per_iteration, budget] : broken.overruns) {
      sentences.push_back(fmt::format("{} grows by {} an iteration; assert.{} allows {}.",
                                      subject_of(resource), amount_of(resource, per_iteration),
                                      resource.key, amount_of(resource, budget)));
    }
    return fmt::format("{}{}", fmt::join(sentences, " "), afterwards());
  }

  std::string operator()(ground::SuiteConvicted /*ground*/) const {
    return trouble + (trouble.empty() || leaks.empty() ? "" : " ") + headline_of(leaks, "leaks");
  }

  std::string operator()(const ground::SuiteUnfit& suite) const { return suite_words(suite); }
  std::string operator()(const ground::SuiteAcquitted& suite) const { return suite_words(suite); }

  std::string operator()(ground::Failed /*ground*/) const { return trouble; }

  std::string operator()(ground::OutOfMetaspace /*ground*/) const {
    return trouble + " No dump shows a leak. Raise max_metaspace and run again.";
  }

  std::string operator()(ground::Obstructed /*ground*/) const { return trouble; }

  std::string operator()(const ground::Unconfirmed& pin) const {
    const std::string headline = headline_of(leaks, "may leak");
    if (pin.ruling == Ruling::kLimitUnread) {
      return fmt::format(
          "{} Their holder {}, and the run did not reach it. Loop for longer, or give that limit a "
          "lower value.",
          headline, limit_phrase(pin.limit));
    }
    if (pin.ruling == Ruling::kMayLevelOff)
      return headline +
             " Its gains are uneven or slowing, as those of a table that fills up are. Give the "
             "run more iterations.";
    if (pin.ruling == Ruling::kMayBePool && !pin.is_young)
      return headline +
             " The run ended before that could be told from a pool. Give it more iterations.";
    return fmt::format(
        "{} The run ended before the oldest were {} old{}. Give it more time, or lower "
        "loop.confirm.",
        headline, format_duration(pin.confirm),
        pin.ruling == Ruling::kMayBeCache ? ", pauses aside" : "");
  }

  std::string operator()(const ground::NoDump& pile) const {
    return fmt::format(
        "Loaders of {} pile up, but only dumps can tell a leak from a cache, {}", pile.loader_type,
        pile.is_forbidden ? "and dump.when is never. Set it to leak."
                          : "and the run ended before they could. Give it more time.");
  }

  std::string operator()(const ground::NoPath& pile) const {
    return fmt::format(
        "Loaders of {} pile up and survive full collections, but the dump shows no strong or "
        "soft path to them. They may wait for a blocked finalizer, or hang on something that "
        "dumps omit, such as native code or the stack of a virtual thread.",
        pile.loader_type);
  }

  std::string operator()(const ground::HeapGrows& heap) const {
    using enum ground::HeapGrows::Why;
    const std::string start =
        fmt::format("The heap gains {} an iteration, but ", format_bytes(heap.per_iteration));
    if (!trouble.empty()) return start + "no holder can be named. " + trouble;
    if (heap.why == kNoHolder)
      return start +
             "the dumps show no holder that grows. `leakloop trend` on them names the classes.";
    const char* remedy = heap.why == kDumpsForbidden
                             ? ", and dump.when is never. Set it to leak."
                             : ", and the run ended before they could. Give it more time.";
    return start + "only dumps can tell a leak from a cache" +
           (heap.why == kWatchedWithoutDumps ? ": see --dump-at." : remedy);
  }

  std::string operator()(ground::WentWhileIdle /*ground*/) const {
    return "Loaders piled up until memory ran short, and went while the target stood idle. A leak "
           "on a thread that ends when idle does the same. Give the target more memory.";
  }

  std::string operator()(const ground::StillFilling& pin) const {
    if (!pin.suspect.empty())
      return pin.suspect + " had just begun to grow when the run ended. Give it more time.";
    return fmt::format(
        "A pin holds {} of {}, and may gain more. That is a rare "
        "leak or a cache that is filling up: give the run more iterations.",
        count_of(pin.loaders, "old loader"), pin.loader_type);
  }

  std::string operator()(ground::StoppedByCap /*ground*/) const {
    return "Loaders rose until the metaspace cap was full, so the cap may be all that stopped "
           "them. Raise it and run again.";
  }

  std::string operator()(const ground::TooFewIterations& run) const {
    if (run.after_warmup == 0)
      return "No iteration came after the warm-up. Raise loop.iterations or lower loop.warmup.";
    return fmt::format(
        "{} after the warm-up cannot rule out a leak. Run at least {} after it, or set "
        "assert.loaders.mode to strict.",
        count_of(run.after_warmup, "iteration"), run.needed);
  }

  std::string operator()(ground::TooFewForBudgets /*ground*/) const {
    return "A budget needs more iterations after the warm-up. Raise loop.iterations.";
  }

  std::string operator()(const ground::Idle& run) const {
    if (!run.is_about_loaders) {
      return fmt::format(
          "The loop did next to nothing in the target: in {} after the warm-up, it did not keep "
          "loading classes, or allocating more than it does when idle. Check that this is the "
          "right JVM, and that the command reaches it.",
          count_of(run.iterations, "iteration"));
    }
    return fmt::format(
        "The loop did next to nothing in the target: {} after the warm-up made {} of loaders, and "
        "classes did not keep coming or going to the end. Check that this is the right JVM and "
        "that the redeploy works, or set assert.allow_idle.",
        count_of(run.iterations, "iteration"), count_of(run.generations, "generation"));
  }

  std::string operator()(const ground::OnlyCounters& watch) const {
    const std::string trend =
        watch.classes_per_sample
            ? fmt::format("Loaded classes {} ({:+.1f} a sample, of late).",
                          watch.classes_rise ? "keep rising" : "do not keep rising",
                          *watch.classes_per_sample)
            : fmt::format("{} after the warm-up cannot show whether classes pile up.",
                          count_of(watch.samples, "sample"));
    return trend + (watch.needs_dumps ? " Only dumps can tell a leak from a cache: see --dump-at."
                                      : " Counters alone cannot rule out a leak: see --gc.");
  }

  std::string operator()(const ground::Acquitted& run) const {
    std::string let_through;
    for (const auto& [key, loaders] : {std::pair("ignore", run.ignored_loaders),
                                       std::pair("tolerance", run.tolerated_loaders)}) {
      if (loaders > 0)
        let_through +=
            fmt::format("assert.loaders.{} let {} through. ", key, count_of(loaders, "old loader"));
    }
    std::string buts = run.has_soft_growth ? " But softly held loaders pile up." : "";
    for (const Resource& resource : run.growing)
      buts += fmt::format(" But t{} rises.", subject_of(resource).substr(1));
    const bool is_of_objects =
        run.objects && run.loader_type.empty() && run.objects->bytes_per_iteration == 0;
    return fmt::format("{}No {}{} leaked. {}{}{}", let_through,
                       run.has_accepted_leaks || !let_through.empty() ? "other " : "",
                       is_of_objects ? "objects" : "loaders", coverage_words(run),
                       words_on_objects(run), buts);
  }

  static std::string words_on_objects(const ground::Acquitted& run) {
    if (!run.objects) return "";
    const auto [one_in, bytes] = *run.objects;
    if (bytes > 0)
      return fmt::format(" No holder of other objects gains over {} an iteration without a limit.",
                         format_bytes(bytes));
    if (one_in < 2) return " A leak of objects that spares most iterations could have been missed.";
    return fmt::format(" A leak of less than one object in {} iterations could have been missed.",
                       one_in);
  }

  static std::string coverage_words(const ground::Acquitted& run) {
    const std::string length = fmt::format("{} in {}", count_of(run.iterations, "iteration"),
                                           format_duration(run.seconds));
    if (run.loader_type.empty() && run.objects && run.objects->bytes_per_iteration == 0)
      return length + " left nothing behind that grows without a limit, and made no loader.";
    if (run.loader_type.empty())
      return length +
             " made no loader after the warm-up, so a leak that needs a new one could not show.";
    const std::string blind_spot =
        run.rarest_leak < 2 ? "that spares most generations"
                            : fmt::format("rarer than one generation in {}", run.rarest_leak);
    return fmt::format("{} made {} of {}, {} after the warm-up. A leak {} could have been missed.",
                       length, count_of(run.generations, "generation"),
                       simple_name_of(run.loader_type), run.judged_generations, blind_spot);
  }
};

}  // namespace

std::string reason_of(const verdict::Judgement& judgement) {
  std::vector<std::string> parts;
  std::set<std::string> said;
  for (const verdict::Reason& reason : judgement.reasons) {
    GroundWording wording{.trouble = reason.trouble};
    std::ranges::copy_if(judgement.leaks, std::back_inserter(wording.leaks), [&](const Leak& leak) {
      return reason.target.empty() || leak.target == reason.target;
    });
    const std::string text = std::visit(wording, reason.ground) +
                             (reason.early_stop ? early_stop_words(*reason.early_stop) : "");
    if (said.insert(text).second)
      parts.push_back(judgement.by_target.size() > 1 && !reason.target.empty()
                          ? reason.target + ": " + text
                          : text);
  }
  return fmt::to_string(fmt::join(parts, " "));
}

std::string headline_of(const std::vector<Leak>& leaks, std::string_view verb) {
  const std::vector<Finding> findings = findings_of(leaks);
  if (findings.empty()) return "";
  const Finding& worst = findings.front();
  if (const std::optional<SuiteGrowth>& growth = worst.pin().suite)
    return suite_line(worst.pin(), *growth);
  if (const std::optional<Pile>& pile = worst.pin().pile)
    return pace_line(worst.pin(), *pile, verb);
  const int loaders = worst.pin().loaders;
  const double each = static_cast<double>(worst.heap_bytes + worst.metaspace_bytes.value_or(0)) /
                      std::max(1, loaders);
  return fmt::format("{} {} {} ({}{}{}), through {}.", short_name_of(worst.leak()), verb,
                     pace_of(worst),
                     worst.pin().generations.size() > 1 ? fmt::format("{} so far, ", loaders) : "",
                     format_bytes(each), loaders > 1 ? " each" : "", title_of(worst.pin()));
}

std::string subject_of(const Resource& resource) {
  if (resource.key == kResident.key) return "The process's own memory";
  if (resource.in_bytes) return fmt::format("The {}", resource.key);
  return fmt::format("The number of {}{}", resource.key == kDescriptors.key ? "open " : "",
                     resource.key);
}

std::string amount_of(const Resource& resource, double amount) {
  return resource.in_bytes ? format_bytes(amount) : fmt::format("{:.3g}", amount);
}

}  // namespace leakloop::reports
