#pragma once

// Gives each pin the limit of its holder. The questions are put while the search is there. Like
// those for sites, they can be answered once it is gone.

#include <map>
#include <span>
#include <string>

#include "analyzers/limits/inquiry.h"
#include "analyzers/pins/pin_maker.h"

namespace leakloop::pins {

// The diagnoses are of one holder.
limits::Question question_about(const heap::Graph& graph, const heap::Search& search,
                                const Leftovers& leftovers,
                                std::span<const Diagnosis* const> diagnoses);

// By route, since all the pins of a route have one holder.
using LimitQuestions = std::map<std::string, limits::Question>;

LimitQuestions limit_questions(const heap::Graph& graph, const heap::Search& search,
                               const Leftovers& leftovers,
                               std::span<const Attribution> attributions);

void add_limits(limits::Inquiry& inquiry, const LimitQuestions& questions, PinMaker::Made& made);

}  // namespace leakloop::pins
