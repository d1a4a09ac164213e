#pragma once

// What a person is told about a pin of plain objects. Each function takes the pin and its pile.

#include <string>

#include "analyzers/model/dump_findings.h"

namespace leakloop::reports {

// In these two, a name in braces stands for that member of the pin or of its explanation.
std::string headline_pattern(const Pin& pin, const Pile& pile, Remedy remedy);
std::string advice_pattern(const Pin& pin, const Pile& pile, Remedy remedy);

// "com.acme.Shop.orders leaks 20 entries in each iteration (600 so far, 41.2 KiB an iteration), of
// com.acme.Order." `step` is "iteration", or for a series of dumps "dump".
std::string pace_line(const Pin& pin, const Pile& pile, std::string_view verb,
                      std::string_view step = "iteration");

// "Fixing it frees 1.2 MiB of heap and 30 threads. The heap will be full at about iteration 900."
std::string cost_line(const Pile& pile, int64_t heap_bytes);

// "600 entries", "3 threads" or "1.2 MiB"
std::string amount_in(const Pile& pile, double amount);

}  // namespace leakloop::reports
