#pragma once

// What the rule asks of a pin of plain objects, in place of what it asks of generations. Each
// function takes the facts of such a pin, and their gains.

#include "analyzers/model/pin_facts.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict::gains {

using Gains = PinFacts::Gains;

bool is_growing(const PinFacts& pin, const Gains& gains);
bool is_within_budget(const Gains& gains, const Policy& policy);

// Whether it keeps more threads or descriptors than the scenario has allowed in so many words.
bool breaks_budget_of_counts(const Gains& gains, const Policy& policy);

// Whether it gains too little, or too unevenly, to be growing, and yet a leak could look the same.
bool may_gain_again(const PinFacts& pin, const Gains& gains, const Policy& policy);

// Whether it has gained too little, or was seen too seldom, to rule out chance and a warm-up.
bool is_too_small(const PinFacts& pin, const Gains& gains, const Policy& policy);

// Whether a fixed set of keys that is not yet used up could make it gain as it does.
bool may_level_off(const PinFacts& pin, const Gains& gains, const Policy& policy);

// Whether it gains at about the rate that it had before.
bool keeps_its_pace(const PinFacts& pin, const Gains& gains);

// Whether chance explains any fall in its rate.
bool slows_by_chance(const Gains& gains);

// The bytes by which plain objects may grow in each iteration without being a leak.
double allowance_of(const Policy& policy, bool loop_builds);

}  // namespace leakloop::verdict::gains
