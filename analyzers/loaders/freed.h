#pragma once

#include <span>
#include <vector>

#include "analyzers/loaders/families.h"
#include "analyzers/model/dump_findings.h"
#include "analyzers/pins/cost.h"

namespace leakloop::loaders {

// For each family, cuts every edge into its old loaders' worlds, and counts what is then out of
// reach. `old_loaders` and `found` are in the order of the families.
void measure_freed(const heap::Graph& graph, const Families& families, const pins::Reach& reach,
                   std::span<const std::vector<heap::LoaderId>> old_loaders,
                   std::span<Family> found);

}  // namespace leakloop::loaders
