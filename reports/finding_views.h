#pragma once

// Findings, pins and notes, as the report and the heap browser both show them.

#include <functional>
#include <span>

#include "analyzers/model/result.h"
#include "analyzers/model/trend_result.h"
#include "reports/next_steps.h"
#include "reports/page.h"

namespace leakloop::reports {

// The URL of an object of the open dump. A report has none, and leaves this empty.
using ObjectUrl = std::function<std::string(uint32_t node)>;

// For verdict.html. `tone` is the verdict whose colour it takes.
Fields verdict_fields(std::string_view word, Verdict tone, std::string_view name,
                      std::string_view reason, const NextStep& next);

// For verdict.html, findings.html and notes.html; and those of an analysis for dump.html too.
Fields fields_of(const RunResult& run, const ObjectUrl& url_of = {});
Fields fields_of(const Analysis& analysis, const ObjectUrl& url_of = {});
Fields fields_of(const TrendResult& trend);

// For findings.html, with one entry for each finding of these pins.
Views findings_among(std::span<const Pin> pins, bool are_solved);

// For pin.html.
View view_of(const Pin& pin, const ObjectUrl& url_of);

}  // namespace leakloop::reports
