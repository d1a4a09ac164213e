#pragma once

// Says when a piece of code runs, in terms of the tests that its method has made on the way.

#include <cstdint>
#include <vector>

namespace leakloop::classes {

// One outcome of a test. The two outcomes of a test differ in their lowest bit.
using ConditionId = uint32_t;
constexpr ConditionId opposite_of(ConditionId condition) { return condition ^ 1U; }

// Conditions that all hold, in ascending order.
using Way = std::vector<ConditionId>;

// The code runs if all the conditions of one of these ways hold. With no way, it never runs.
using Guards = std::vector<Way>;

// These two keep their result simple: after an `if` and its `else`, their test is gone.
Guards either(Guards first, const Guards& second);
Guards both(const Guards& first, const Guards& second);

// The conditions that hold whichever way is taken.
Way common_conditions(const Guards& guards);

}  // namespace leakloop::classes
