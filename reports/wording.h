#pragma once

// Phrases and tables that several formats share. They are plain text, still to be escaped.

#include <string>
#include <vector>

#include "analyzers/model/finding.h"
#include "analyzers/model/table.h"
#include "analyzers/model/trend_result.h"
#include "analyzers/verdict/comparison.h"
#include "reports/analysis_wording.h"
#include "reports/fact_wording.h"
#include "reports/note_wording.h"
#include "reports/remedies.h"
#include "reports/site_wording.h"
#include "reports/suite_wording.h"

namespace leakloop::reports {

// "38 old loaders strongly held (all closed or stopped), 1 more each iteration"
std::string count_line(const Leak& leak);

// "Cutting the pins frees 38 loaders, ..."
std::string cost_line(const Leak& leak);

// "holds 29 loaders from iterations 1 to 29, 22 more than in the first dump (growing)"
std::string hold_line(const Pin& pin);

// "Fixing it frees 38 loaders, about 1.2 MiB of metaspace and 2.0 MiB of heap."
std::string cost_line(const Finding& finding);

// Why a finding frees more loaders than its pin holds, or fewer; empty if it frees as many.
std::string count_remark(const Finding& finding);

// "URLClassLoader"; but "Host$1" for an anonymous class, whose own name is only a number.
std::string simple_name_of(std::string_view type);

// The notes that tell a person something beside these leaks. The JSON has all.
std::vector<Note> notes_worth_showing(const std::vector<Note>& notes, std::span<const Leak> leaks);

// What `hold_line` goes on from: "shop in tomcat: it"
std::string subject_line(const Finding& finding, bool names_target);

// Cuts the middle out of a name that would take more than a line, as Gradle's for its loaders do.
std::string abridged(std::string_view name);

constexpr std::string_view kWhereRunsHaveAll = "report.html and result.json";

// "Left out: 2 findings and 1 note. report.html and result.json have everything."
std::string left_out_line(size_t findings, size_t minor_findings, size_t notes,
                          std::string_view where_all_is);

// Each pin that names a finding, and each other one whose finding is not among these.
std::vector<const Pin*> speakers_among(std::span<const Pin> pins);

// "JDK 21.0.10, G1, pid 4242"
std::string jvm_line(const TargetResult& target);

// "+1.00 loaders, +12.0 KiB of used metaspace and +3.1 KiB of heap an iteration"
std::string slope_line(const TargetResult& target);

// Empty without a forecast.
std::string forecast_line(const TargetResult& target);

std::string_view word_for(const TrendResult& trend);
std::string headline(const TrendResult& trend);
Verdict tone_of(const TrendResult& trend);  // The verdict whose colour it takes.

// The verdict; or "waiting", for a run of a batch that has not had its turn.
std::string_view word_for(const RunResult& run);

// "3 runs: 1 leak, 2 pass."
std::string reason_of(const Batch& batch);
std::string reason_of(const Comparison& comparison);

// Whether a note is to give the pin's line, fix and path. A cache of plain objects needs none.
bool may_need_fix(const Pin& pin);

// The step that is to be stressed; the size of the path if the suspect is not on it.
size_t suspect_step(const Pin& pin);

Table matrix_table(const Batch& batch);
Table slope_table(const Comparison& comparison);

// How far a row of a tree is indented.
size_t depth_of(const Table& table, const std::vector<Datum>& row);

// "1,234,567"
std::string with_separators(int64_t number);

std::string heading_of(const Column& column);
std::string format_datum(const Datum& datum, Column::Kind kind);

}  // namespace leakloop::reports
