#pragma once

// The sentences for what the tests of a suite have left behind.

#include <string>

#include "analyzers/model/result.h"
#include "analyzers/model/table.h"
#include "analyzers/verdict/reason.h"

namespace leakloop::reports {

// "Bus.listeners keeps 14 finished tests, 2.0 MiB each."
std::string suite_line(const Pin& pin, const SuiteGrowth& growth);

// "It grew after ShopTest, CartTest and OrderTest."; empty for a pin of any other run.
std::string tests_line(const Pin& pin);

// What the rule was given, and what it made of that.
std::string facts_line(const Pin& pin, const SuiteGrowth& growth);

// "14 test classes took the heap from 5.0 MiB to 33.1 MiB"
std::string heap_line(const TargetResult& jvm);

std::string suite_words(const verdict::ground::SuiteUnfit& suite);
std::string suite_words(const verdict::ground::SuiteAcquitted& suite);

Table heap_after_each_class(const TargetResult& jvm);

// It has no rows unless some class added much.
Table classes_that_added_most(const RunResult& run, size_t most);

}  // namespace leakloop::reports
