#include "reports/finding_views.h"

#include <algorithm>

#include <fmt/format.h>

#include "reports/wording.h"
#include "support/text.h"

namespace leakloop::reports {
namespace {

View view_of_site(const Site& site) {
  return Fields{{"place", shown(site_line(site))},
                {"line", site.line > 0 ? std::to_string(site.line) : ""},
                {"source", shown_unless_empty(site.text.value_or(""))}};
}

// What a finding says of itself comes from the pin that speaks for it.
Fields finding_fields(const Pin& speaker, const Views& pins, size_t number) {
  Views sites;
  Views other_sites;
  const size_t leading = leading_sites(speaker).size();
  for (const Site& site : speaker.sites)
    (sites.size() < leading ? sites : other_sites).push_back(view_of_site(site));
  Views short_frames;
  for (const std::string& frame : short_stack(speaker)) short_frames.push_back(shown(frame));
  Views all_frames;
  for (const Frame& frame : speaker.stack) all_frames.push_back(shown("at " + frame.text()));
  Fields fields{{"number", number == 0 ? View(false) : View(std::to_string(number))},
                {"headline", shown(headline_of(speaker))},
                {"site", sites},
                {"has_short_stack", !short_frames.empty()},
                {"short_stack", short_frames},
                {"has_stack", !all_frames.empty()},
                {"stack", all_frames},
                {"other_sites", other_sites},
                {"has_other_sites", !other_sites.empty()},
                {"sites_missing", shown_unless_empty(lack_of_sites(speaker))},
                {"tests", shown_unless_empty(tests_line(speaker))},
                {"advice", shown(advice_of(speaker))},
                {"pin_count", count_of(std::ssize(pins), "pin")},
                {"finding", shown(finding_of(speaker))},
                {"cost", false},
                {"is_open", false},
                {"is_minor", false},
                {"is_solved", false}};
  fields.emplace("pins", pins);
  return fields;
}

Views views_of(const std::vector<Finding>& findings, const ObjectUrl& url_of) {
  Views views;
  for (const Finding& finding : findings) {
    Views pins;
    for (const auto& [leak, pin] : finding.members) {
      pins.push_back(view_of(*pin, url_of));
      if (pin->pile) continue;
      pins.back().set("family",
                      shown(leak->family + (leak->target.empty() ? "" : " in " + leak->target)));
    }
    Fields fields = finding_fields(finding.pin(), pins, findings.size() > 1 ? views.size() + 1 : 0);
    fields["cost"] = cost_line(finding) + " " + count_remark(finding);
    fields["is_minor"] = finding.is_minor;
    // In the heap browser, the paths are the way in.
    fields["is_open"] = url_of && views.empty();
    views.emplace_back(fields);
  }
  return views;
}

Views views_of(const std::vector<Note>& notes, const ObjectUrl& url_of) {
  Views views;
  for (const Note& note : notes) {
    Views pins;
    for (const Pin& pin : note.pins) pins.push_back(view_of(pin, url_of));
    views.emplace_back(
        Fields{{"kind", shown(name_of(note.kind))},
               {"text", shown(text_of(note))},
               {"target", shown_unless_empty(note.target)},
               {"pin_count", pins.empty() ? View(false) : View(count_of(std::ssize(pins), "path"))},
               {"pins", pins}});
  }
  return views;
}

void add_findings(Fields& fields, const std::vector<Leak>& leaks, const std::vector<Note>& notes,
                  const std::string& heading, const ObjectUrl& url_of) {
  fields.emplace("findings_heading", leaks.empty() ? View(false) : View(heading));
  fields.emplace("findings", views_of(findings_of(leaks), url_of));
  const std::vector<Note> worth_showing = notes_worth_showing(notes, leaks);
  fields.emplace("has_notes", !worth_showing.empty());
  fields.emplace("notes", views_of(worth_showing, url_of));
}

View view_of_error(const OutOfMemory& error) {
  Views frames;
  for (const Frame& frame : error.stack) frames.push_back(shown(frame.text()));
  return Fields{{"stack_heading", shown(stack_heading(error))}, {"frames", frames}};
}

View view_of_holders(const Analysis& analysis, const ObjectUrl& url_of) {
  if (!url_of) return view_of(holder_table(analysis));
  std::vector<std::string> links;
  links.reserve(analysis.holders.size());
  for (const Pin& pin : analysis.holders) {
    links.push_back(pin.path.empty()
                        ? ""
                        : url_of(pin.path[std::min(suspect_step(pin), pin.path.size() - 1)].node));
  }
  return view_of(holder_table(analysis), links);
}

}  // namespace

Fields verdict_fields(std::string_view word, Verdict tone, std::string_view name,
                      std::string_view reason, const NextStep& next) {
  return {{"verdict", std::string(word)},
          {"next_step", shown(next.text)},
          {"next_command", next.command.empty() ? View(false) : shown_exactly(next.command)},
          {"tone", std::string(name_of(tone))},
          {"name", shown(name)},
          {"reason", shown(reason)}};
}

Fields fields_of(const RunResult& run, const ObjectUrl& url_of) {
  Fields fields =
      verdict_fields(word_for(run), outcome_of(run), title_of(run),
                     run.reason + (run.expect == Verdict::kLeak ? " A leak is expected." : ""),
                     next_step_for(run));
  add_findings(fields, run.leaks, run.notes,
               run.verdict == Verdict::kLeak || run.test_classes
                   ? "What to fix"
                   : "Findings so far, which may not be confirmed",
               url_of);
  return fields;
}

Fields fields_of(const Analysis& analysis, const ObjectUrl& url_of) {
  Fields fields = verdict_fields(word_for(analysis), outcome_of(analysis), analysis.file,
                                 headline(analysis), next_step_for(analysis));
  add_findings(fields, analysis.leaks, analysis.notes, "What to fix", url_of);
  fields.emplace("error",
                 analysis.out_of_memory ? view_of_error(*analysis.out_of_memory) : View(false));
  fields.emplace("holders",
                 analysis.holders.empty() ? View(false) : view_of_holders(analysis, url_of));
  return fields;
}

Fields fields_of(const TrendResult& trend) {
  Fields fields =
      verdict_fields(word_for(trend), tone_of(trend), "", headline(trend), next_step_for(trend));
  add_findings(fields, trend.leaks, {}, "What to fix", {});
  return fields;
}

Views findings_among(std::span<const Pin> pins, bool are_solved) {
  Views views;
  for (const Pin* speaker : speakers_among(pins)) {
    Views members;
    for (const Pin& pin : pins) {
      if (finding_of(pin) == finding_of(*speaker)) members.push_back(view_of(pin, {}));
    }
    Fields fields = finding_fields(*speaker, members, 0);
    fields["is_solved"] = are_solved;
    views.emplace_back(fields);
  }
  return views;
}

View view_of(const Pin& pin, const ObjectUrl& url_of) {
  const auto link_to = [&](uint32_t node) {
    return url_of && node != 0 ? View(url_of(node)) : View(false);
  };
  Views steps;
  const size_t suspect = suspect_step(pin);
  for (const PathStep& step : pin.path) {
    steps.emplace_back(Fields{
        {"via", shown(step.alias.empty() ? step.via : step.via + ": " + step.alias)},
        {"to", shown(step.to)},
        {"link", link_to(step.node)},
        {"repeats", shown_unless_empty(step.repeats > 1 ? std::to_string(step.repeats) : "")},
        {"is_suspect", steps.size() == suspect}});
  }
  return Fields{{"cause", shown(name_of(pin.cause))},
                {"suspect", shown(pin.suspect)},
                {"jar", shown_unless_empty(pin.jar)},
                {"culprit", shown_unless_empty(pin.culprit)},
                {"holds", shown(hold_line(pin))},
                {"facts", shown_unless_empty(facts_line(pin))},
                {"fingerprint", shown(pin.fingerprint)},
                {"root", shown(pin.root)},
                {"root_link", link_to(pin.path.empty() ? 0 : pin.path.front().root_node)},
                {"pin_site", pin.sites.empty() ? View(false) : view_of_site(pin.sites.front())},
                {"pin_fix", may_need_fix(pin) ? shown(advice_of(pin)) : View(false)},
                {"steps", steps}};
}

}  // namespace leakloop::reports
