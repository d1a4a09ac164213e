#include "analyzers/pins/limit_search.h"

#include <algorithm>
#include <ranges>

namespace leakloop::pins {
namespace {

using namespace heap;

// A sample shows where the paths part as well as all of them would.
constexpr size_t kMostPathsOfARoute = 400;
constexpr size_t kMostPathsToALeftover = 16;
constexpr size_t kMostLinksOfARoute = 200'000;

// The routes after these hold the least, and keep an unknown limit.
constexpr size_t kMostRoutesAsked = 200;

// Unfolds the trails of one route into paths.
class Unfolding {
 public:
  Unfolding(const Graph& graph, const Search& search) : graph_(graph), search_(search) {}

  bool is_spent() const { return links_ > kMostLinksOfARoute; }

  // Without steps if a loop of the trail cannot be restored.
  std::vector<limits::Step> steps_of(const Diagnosis& diagnosis) {
    const Trail& trail = diagnosis.trail;
    const std::span<const Hop> hops = std::span(trail.hops).subspan(diagnosis.first_telling_hop);
    std::vector<limits::Step> steps;
    if (hops.empty()) return steps;
    NodeId reached = diagnosis.first_telling_hop == 0 ? trail.origin.node : hops[0].edge.from;
    for (const Hop& hop : hops) {
      if (!add_loop(reached, hop.edge.from, steps)) return {};
      steps.push_back(limits::step_over(graph_, hop.edge));
      reached = hop.edge.to;
    }
    return steps;
  }

 private:
  // Of the links of a list, one is enough. If the search has since found another way to the loop's
  // end, the loop can be left out only where it is such a list.
  bool add_loop(NodeId first, NodeId last, std::vector<limits::Step>& steps) {
    std::vector<Edge> edges;
    for (NodeId node = last; node != first; node = search_.parent(node)) {
      const NodeId parent = search_.parent(node);
      if (parent == kNull || ++links_ > kMostLinksOfARoute)
        return graph_.class_of(first) == graph_.class_of(last);
      const bool is_like_last = !edges.empty() && graph_.shape_of(node).kind == Kind::kInstance &&
                                graph_.class_of(parent) == graph_.class_of(node) &&
                                graph_.class_of(node) == graph_.class_of(edges.back().to);
      if (!is_like_last) edges.push_back({parent, node});
    }
    for (const Edge& edge : std::views::reverse(edges))
      steps.push_back(limits::step_over(graph_, edge));
    return true;
  }

  const Graph& graph_;
  const Search& search_;
  size_t links_ = 0;
};

}  // namespace

limits::Question question_about(const Graph& graph, const Search& search,
                                const Leftovers& leftovers,
                                std::span<const Diagnosis* const> diagnoses) {
  limits::Question question;
  Unfolding unfolding(graph, search);
  std::map<FamilyId, std::map<LeftoverId, size_t>> path_counts;
  for (const Diagnosis* diagnosis : diagnoses) {
    const FamilyId family = leftovers.family_of(diagnosis->leftover);
    const size_t count = ++path_counts[family][diagnosis->leftover];
    question.most_of_a_family = std::max(question.most_of_a_family, path_counts[family].size());
    if (count > kMostPathsToALeftover || question.paths.size() == kMostPathsOfARoute ||
        unfolding.is_spent()) {
      continue;
    }
    std::vector<limits::Step> steps = unfolding.steps_of(*diagnosis);
    if (steps.empty() && !unfolding.is_spent()) return {};
    if (steps.empty()) continue;
    const NodeId start = steps.front().edge.from;
    question.paths.push_back(
        {.held = static_cast<uint32_t>(diagnosis->leftover),
         .family = static_cast<uint32_t>(family),
         .starts_firmly = graph.class_at(start) != kNoClass && leftovers.is_settled(start),
         .steps = std::move(steps)});
  }
  // Paths to just one of several things do not show where they part.
  const auto differ = [](const auto& one, const auto& next) { return one.held != next.held; };
  if (question.most_of_a_family > 1 &&
      std::ranges::adjacent_find(question.paths, differ) == question.paths.end())
    return {};
  return question;
}

LimitQuestions limit_questions(const Graph& graph, const Search& search, const Leftovers& leftovers,
                               std::span<const Attribution> attributions) {
  std::map<std::string_view, std::vector<const Diagnosis*>> by_route;
  for (const Attribution& each : attributions) {
    if (each.route != kLeakedThread) by_route[each.route].push_back(each.diagnosis);
  }
  LimitQuestions questions;
  for (const auto& [route, diagnoses] : by_route)
    questions.emplace(route, question_about(graph, search, leftovers, diagnoses));
  return questions;
}

// The pins that hold the most come first, so they are the last to find a budget spent.
void add_limits(limits::Inquiry& inquiry, const LimitQuestions& questions, PinMaker::Made& made) {
  std::map<std::string_view, Limit> answers;
  for (MadePin& each : made.pins) {
    const auto question = questions.find(each.route);
    if (question == questions.end()) continue;
    const auto [answer, is_new] = answers.try_emplace(question->first);
    if (is_new && answers.size() <= kMostRoutesAsked)
      answer->second = inquiry.answer(question->second);
    each.pin.limit = answer->second;
  }
}

}  // namespace leakloop::pins
