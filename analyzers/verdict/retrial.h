#pragma once

// Judges a finished run by another run's assertions. So a looser assertion cannot pass for a fix.

#include <optional>
#include <span>

#include "analyzers/verdict/verdict.h"

namespace leakloop::verdict {

// Whether two policies assert the same, known leaks aside.
bool assert_the_same(const Policy& one, const Policy& other);

// `own` is the policy under which the evidence was gathered. There is no judgement if the other
// policy's assertions need evidence that this one did not gather.
std::optional<Judgement> judge_again(std::span<const Evidence* const> targets, const Policy& own,
                                     const Policy& other);

}  // namespace leakloop::verdict
