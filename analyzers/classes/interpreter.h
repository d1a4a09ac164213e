#pragma once

// Follows the instructions of one method for a walk, with terms on its stack and in its locals.

#include <span>
#include <vector>

#include "analyzers/classes/walk_builder.h"

namespace leakloop::classes {

// Runs `start.place`. Returns each way in which it returns, with the value if there is one. Throws
// hprof::Damage for code that the JVM would refuse, and for the `jsr` of compilers before Java 6.
std::vector<Alternative> interpret(WalkBuilder& builder, std::span<const Term* const> arguments,
                                   const Position& start);

}  // namespace leakloop::classes
