#pragma once

#include <string_view>

#include "reports/reports.h"

namespace leakloop::cli {

constexpr int kBadInput = 2;

int exit_code(Verdict verdict);

// As `git bisect run` reads them: good, bad, skip or abort.
int bisect_exit_code(Verdict verdict);

reports::Colour colour_of_output();

// To standard output.
void print(std::string_view text);

// To standard error, as one harmless line.
void tell(std::string_view line);

// For --top: 0 is all, and unset (negative) is a screenful unless a program reads the output.
size_t row_limit(int top, bool is_for_program);

// So that a bad path fails before the long work.
void check_writable(const fs::path& file);

template <class Result>
void print_result(const Result& result, bool as_json) {
  print(as_json ? reports::json(result) : reports::terminal(result, colour_of_output()));
}

// For a run that has ended.
template <class Result>
Verdict conclude(const Result& result, const fs::path& folder, bool as_json) {
  print_result(result, as_json);
  tell("Report: " + (folder / "report.html").string());
  return outcome_of(result);
}

}  // namespace leakloop::cli
