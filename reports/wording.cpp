#include "reports/wording.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/object_wording.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

std::string signed_bytes(double bytes) {
  return (std::round(bytes) < 0 ? "-" : "+") + format_bytes(std::abs(bytes));
}

std::string listed_briefly(const std::set<std::string>& fingerprints) {
  constexpr ptrdiff_t kMostListed = 4;
  const ptrdiff_t listed = std::min(std::ssize(fingerprints), kMostListed);
  const ptrdiff_t more = std::ssize(fingerprints) - listed;
  return fmt::format("{}{}",
                     fmt::join(fingerprints.begin(), std::next(fingerprints.begin(), listed), " "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

void add_slopes(Table& table, const std::string& label, const RunResult& run) {
  std::vector<Datum> row{label, std::string(word_for(run)), int64_t{run.iterations}};
  if (run.targets.empty()) {
    row.insert(row.end(), {std::string(), Unmeasured(), Unmeasured(), std::string()});
    table.rows.push_back(row);
  }
  for (const TargetResult& target : run.targets) {
    std::set<std::string> fingerprints;
    for (const Leak& leak : run.leaks) {
      for (const Pin& pin : leak.pins) {
        if (leak.target == target.name) fingerprints.insert(finding_of(pin));
      }
    }
    if (run.targets.size() > 1) row[1] = std::string(name_of(target.verdict));
    table.rows.push_back(row);
    const std::optional<double>& loaders = target.loaders_per_iteration;
    const std::optional<double>& metaspace = target.metaspace_per_iteration;
    table.rows.back().insert(table.rows.back().end(),
                             {target.name, loaders ? Datum(*loaders) : Unmeasured(),
                              metaspace ? Datum(int64_t{std::llround(*metaspace)}) : Unmeasured(),
                              listed_briefly(fingerprints)});
  }
}

Table empty_slope_table() {
  using enum Column::Kind;
  return {.columns = {{"run"},
                      {"verdict"},
                      {"iterations", kCount},
                      {"target"},
                      {"loaders_each", kRate},
                      {"metaspace_each", kBytes},
                      {"fingerprints"}}};
}

}  // namespace

std::string count_line(const Leak& leak) {
  std::string line = count_of(leak.loaders, "old loader") + " strongly held";
  if (leak.stale > 0) {
    line += fmt::format(" ({} closed or stopped)",
                        leak.stale == leak.loaders ? "all" : std::to_string(leak.stale));
  }
  if (leak.in_use > 0) line += fmt::format(", beside {} in use", leak.in_use);
  if (leak.per_iteration) line += fmt::format("; {:.2f} more each iteration", *leak.per_iteration);
  return line;
}

std::string cost_line(const Leak& leak) {
  std::string line =
      fmt::format("Cutting the pins frees {}, {} and {} of heap",
                  count_of(leak.freed_loaders, "loader"), count_of(leak.freed_classes, "class"),
                  format_bytes(static_cast<double>(leak.retained_bytes)));
  if (leak.metaspace_bytes) {
    line += fmt::format(", and about {} of metaspace",
                        format_bytes(static_cast<double>(*leak.metaspace_bytes)));
  }
  return line + ".";
}

std::string hold_line(const Pin& pin) {
  std::string line =
      "holds " + (pin.pile ? amount_in(*pin.pile, static_cast<double>(pin.pile->count))
                           : count_of(pin.loaders, "loader"));
  if (pin.pile && pin.pile->bulk) {
    const auto [bytes, share, holders] = *pin.pile->bulk;
    if (pin.pile->unit != Pile::Unit::kBytes)
      line += " in " + format_bytes(static_cast<double>(bytes));
    line += fmt::format(", {:.0f}% of what is in use", 100 * share);
  }
  if (pin.generations.size() == 1)
    line += fmt::format(" from iteration {}", pin.generations.front());
  if (pin.generations.size() > 1) {
    line +=
        fmt::format(" from iterations {} to {}", pin.generations.front(), pin.generations.back());
  }
  if (pin.growth) {
    line += *pin.growth > 0 ? fmt::format(", {} more than in the first dump", *pin.growth)
                            : ", no more than in the first dump";
  }
  if (pin.state) line += fmt::format(" ({})", name_of(*pin.state));
  return pin.known.empty() ? line : fmt::format("{}; known: {}", line, pin.known);
}

std::string cost_line(const Finding& finding) {
  if (const std::optional<Pile>& pile = finding.pin().pile)
    return cost_line(*pile, finding.heap_bytes);
  const std::string metaspace =
      finding.metaspace_bytes
          ? fmt::format(", about {} of metaspace",
                        format_bytes(static_cast<double>(*finding.metaspace_bytes)))
          : "";
  return fmt::format("{} {}{} and {} of heap.",
                     finding.shares_loaders
                         ? "Fixed with the other findings on the same loaders, it frees"
                         : "Fixing it frees",
                     count_of(finding.loaders, "loader"), metaspace,
                     format_bytes(static_cast<double>(finding.heap_bytes)));
}

std::string count_remark(const Finding& finding) {
  const int held = finding.pin().loaders;
  if (finding.is_of_objects() || finding.loaders == held) return "";
  return fmt::format(
      "That is {} than the {} that its first pin holds, since {}.",
      finding.loaders > held ? "more" : "fewer", held,
      finding.loaders > held ? "other loaders go with those" : "something else keeps the rest too");
}

std::string simple_name_of(std::string_view type) {
  static const RE2 kLastName(R"(([^.$\d][^.$]*(?:\$\d[^.$]*)*)$)");
  std::string name(type);
  partial_match(type, kLastName, &name);
  return name;
}

// Loaders that leak keep their classes loaded, so their finding says it all.
std::vector<Note> notes_worth_showing(const std::vector<Note>& notes, std::span<const Leak> leaks) {
  std::vector<Note> kept = notes;
  std::erase_if(kept, [&](const Note& note) {
    return note.kind == NoteKind::kNothingUnloaded &&
           std::ranges::any_of(leaks, [&](const Leak& leak) {
             return leak.target == note.target && !leak.is_of_objects();
           });
  });
  return kept;
}

std::string subject_line(const Finding& finding, bool names_target) {
  const std::string& family = finding.leak().family;
  const std::string target = names_target ? finding.leak().target : "";
  if (finding.is_of_objects()) return target.empty() ? "It" : fmt::format("In {}, it", target);
  return fmt::format("{}{}{}: it", abridged(family), target.empty() ? "" : " in ", target);
}

std::string abridged(std::string_view name) {
  constexpr size_t kEachEnd = 55;
  if (name.size() <= 2 * kEachEnd + 3) return std::string(name);
  return fmt::format("{}...{}", name.substr(0, kEachEnd), name.substr(name.size() - kEachEnd));
}

std::string left_out_line(size_t findings, size_t minor_findings, size_t notes,
                          std::string_view where_all_is) {
  std::vector<std::string> parts;
  if (findings > 0) parts.push_back(count_of(static_cast<int64_t>(findings), "finding"));
  if (minor_findings > 0)
    parts.push_back(count_of(static_cast<int64_t>(minor_findings), "minor holder"));
  if (notes > 0) parts.push_back(count_of(static_cast<int64_t>(notes), "note"));
  if (parts.empty()) parts.emplace_back("some paths");
  return fmt::format("Left out: {}. {} have everything.", fmt::join(parts, ", "), where_all_is);
}

std::vector<const Pin*> speakers_among(std::span<const Pin> pins) {
  std::set<std::string_view> named;
  for (const Pin& pin : pins) {
    if (pin.fingerprint == finding_of(pin)) named.insert(pin.fingerprint);
  }
  std::vector<const Pin*> speakers;
  std::set<std::string_view> spoken;
  for (const Pin& pin : pins) {
    const bool may_speak = pin.fingerprint == finding_of(pin) || !named.contains(finding_of(pin));
    if (may_speak && spoken.insert(finding_of(pin)).second) speakers.push_back(&pin);
  }
  return speakers;
}

std::string jvm_line(const TargetResult& target) {
  if (target.java_version.empty()) return "no JVM measured";
  const std::string collector = target.collector.empty() ? "" : target.collector + ", ";
  return fmt::format("JDK {}, {}pid {}", target.java_version, collector, target.process.pid);
}

std::string slope_line(const TargetResult& target) {
  if (!target.test_samples.empty()) return heap_line(target);
  if (!target.metaspace_per_iteration || !target.heap_per_iteration)
    return "too few samples after the warm-up to measure growth";
  const std::optional<double>& loaders = target.loaders_per_iteration;
  return fmt::format("{}{} of used metaspace and {} of heap an iteration",
                     loaders ? fmt::format("{:+.2f} loaders, ", *loaders) : "",
                     signed_bytes(*target.metaspace_per_iteration),
                     signed_bytes(*target.heap_per_iteration));
}

std::string forecast_line(const TargetResult& target) {
  if (!target.forecast) return "";
  const std::string cap = format_bytes(static_cast<double>(target.caps.metaspace));
  if (!target.forecast_basis) {
    return fmt::format(
        "The run forecast that the metaspace cap of {} ends the JVM at about iteration {}.", cap,
        *target.forecast);
  }
  const ForecastBasis& basis = *target.forecast_basis;
  if (basis.is_of_container) {
    return fmt::format(
        "The process takes {}, and has lately gained {} an iteration. So it fills its container's "
        "{} at about iteration {}, and the kernel will kill it.",
        format_bytes(static_cast<double>(basis.bytes)), format_bytes(basis.per_iteration),
        format_bytes(static_cast<double>(target.caps.container)), *target.forecast);
  }
  return fmt::format(
      "{} metaspace is {}, and has lately gained {} an iteration. So it reaches {} at about "
      "iteration {}.",
      basis.is_of_committed ? "Committed" : "Used", format_bytes(static_cast<double>(basis.bytes)),
      format_bytes(basis.per_iteration),
      basis.limit < target.caps.metaspace
          ? fmt::format("{}, where a daemon with a cap of {} quits,",
                        format_bytes(static_cast<double>(basis.limit)), cap)
          : "its cap of " + cap,
      *target.forecast);
}

std::string_view word_for(const TrendResult& trend) {
  using enum TrendResult::Outcome;
  if (trend.outcome == kTooFewSamples) return "inconclusive";
  return trend.outcome == kGrowth ? "growth" : "no growth";
}

std::string headline(const TrendResult& trend) {
  using enum TrendResult::Lead::Unit;
  const TrendResult::Lead& lead = trend.lead;
  const std::string samples = count_of(lead.samples, "sample");
  if (trend.outcome == TrendResult::Outcome::kTooFewSamples)
    return fmt::format("Only {}: a trend needs three or more.", samples);
  if (const std::vector<Finding> findings = findings_of(trend.leaks); !findings.empty()) {
    const Pin& pin = findings.front().pin();
    if (pin.pile) return pace_line(pin, *pin.pile, "gains", "dump");
    return fmt::format("Old loaders pile up over {}, through {}.", samples, title_of(pin));
  }
  if (lead.name.empty()) return fmt::format("No count grows beyond chance over {}.", samples);
  const std::string gain = lead.unit == kBytes ? format_bytes(lead.gain)
                                               : fmt::format("{:.1f}{}", lead.gain,
                                                             lead.unit == kKibibytes ? " KiB" : "");
  return fmt::format("{} gains {} a sample over {}.", lead.name, gain, samples);
}

Verdict tone_of(const TrendResult& trend) {
  using enum TrendResult::Outcome;
  if (trend.outcome == kTooFewSamples) return Verdict::kInconclusive;
  return trend.outcome == kGrowth ? Verdict::kLeak : Verdict::kPass;
}

std::string_view word_for(const RunResult& run) {
  return run.verdict == Verdict::kRunning && run.started_at.empty() ? "waiting"
                                                                    : name_of(run.verdict);
}

std::string reason_of(const Batch& batch) {
  std::map<std::string, int> counts;
  for (const Cell& cell : batch.cells) {
    const bool is_control = cell.run.expect == Verdict::kLeak;
    ++counts[fmt::format("{}{}", word_for(cell.run), is_control ? " (leak expected)" : "")];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, verdict));
  return fmt::format("{}: {}.", count_of(std::ssize(batch.cells), "run"), fmt::join(parts, ", "));
}

bool may_need_fix(const Pin& pin) {
  return !pin.pile || pin.state == PinState::kGrowing ||
         (pin.suite && pin.suite->finished_tests > 0);
}

size_t suspect_step(const Pin& pin) {
  // Release 0.1.0 gave the entry of a ThreadLocal no alias.
  const auto last = std::find_if(pin.path.rbegin(), pin.path.rend(), [&](const PathStep& step) {
    return step.via == pin.suspect || step.alias == pin.suspect ||
           (pin.cause == Cause::kThreadLocal && step.via.ends_with("ThreadLocalMap$Entry.value"));
  });
  return last == pin.path.rend() ? pin.path.size()
                                 : static_cast<size_t>(pin.path.rend() - last) - 1;
}

Table matrix_table(const Batch& batch) {
  Table table = empty_slope_table();
  for (const Cell& cell : batch.cells) add_slopes(table, title_of(cell, batch), cell.run);
  return table;
}

Table slope_table(const Comparison& comparison) {
  Table table = empty_slope_table();
  add_slopes(table, "before", comparison.before);
  add_slopes(table, "after", comparison.after);
  return table;
}

size_t depth_of(const Table& table, const std::vector<Datum>& row) {
  constexpr size_t kMostIndents = 30;
  if (table.columns.front().kind != Column::Kind::kDepth) return 0;
  return std::min(static_cast<size_t>(std::get<int64_t>(row.front())), kMostIndents);
}

std::string with_separators(int64_t number) {
  std::string digits = std::to_string(number);
  for (auto end = std::ssize(digits) - 3; end > (number < 0 ? 1 : 0); end -= 3) {
    digits.insert(static_cast<size_t>(end), ",");
  }
  return digits;
}

std::string heading_of(const Column& column) {
  if (!column.heading.empty()) return column.heading;
  std::string heading = column.key;
  std::ranges::replace(heading, '_', ' ');
  return heading;
}

std::string format_datum(const Datum& datum, Column::Kind kind) {
  if (const auto* text = std::get_if<std::string>(&datum)) return *text;
  if (std::holds_alternative<Unmeasured>(datum)) return "not measured";
  if (const auto* flag = std::get_if<bool>(&datum)) return *flag ? "yes" : "no";
  if (const auto* rate = std::get_if<double>(&datum)) return fmt::format("{:+.2f}", *rate);
  const int64_t number = std::get<int64_t>(datum);
  return kind == Column::Kind::kBytes ? format_bytes(static_cast<double>(number))
                                      : with_separators(number);
}

}  // namespace leakloop::reports
