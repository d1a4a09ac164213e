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

// So that a bad path fails before the long work.
void check_writable(const fs::path& file);

template <class Result>
void print_result(const Result& result, bool as_json) {
  print(as_json ? reports::json(result) : reports::terminal(result, colour_of_output()));
}

}  // namespace leakloop::cli
