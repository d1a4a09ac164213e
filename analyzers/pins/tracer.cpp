#include "analyzers/pins/tracer.h"

#include <algorithm>
#include <map>

#include "analyzers/pins/hidden_pins.h"
#include "analyzers/pins/remover_calls.h"

namespace leakloop::pins {
namespace {

using namespace heap;

void give_sites(const FoundSites& found, MadePin& made) {
  Pin& pin = made.pin;
  give(found, pin);
  // An executor that no field holds has no class of the leaked code on its path.
  if (pin.culprit.empty() && made.route == kLeakedThread && !pin.sites.empty())
    pin.culprit = pin.sites.front().method.substr(0, pin.sites.front().method.rfind('.'));
}

}  // namespace

Tracer::Tracer(const Graph& graph, const Roots& roots, Search& search, const Leftovers& leftovers)
    : graph_(graph),
      roots_(roots),
      search_(search),
      leftovers_(leftovers),
      trails_(graph, roots, search,
              [&leftovers](NodeId node) { return leftovers.is_settled(node); }),
      diagnostician_(graph, roots, leftovers, trails_) {}

std::vector<Diagnosis> Tracer::diagnose(std::span<const Edge> entries,
                                        std::span<const Origin> root_entries) {
  return diagnostician_.diagnose(entries, root_entries);
}

void Tracer::add_hidden(std::vector<Diagnosis>& diagnoses, const Bitmap& outside) {
  HiddenPinSearch{graph_,  roots_,         {graph_, roots_, search_, outside},
                  trails_, diagnostician_, leftovers_}
      .complete(diagnoses);
}

std::vector<Attribution> Tracer::attribute(std::span<const Diagnosis* const> diagnoses) {
  threads_ = profile_threads(graph_, roots_, trails_, diagnoses, leftovers_);
  return pins::attribute(graph_, diagnoses, threads_, leftovers_);
}

PinMaker::Made Tracer::make_pins(std::span<const Attribution> attributions, bool with_each_path) {
  return PinMaker(graph_, roots_, leftovers_, trails_).make(attributions, with_each_path);
}

void add_sites(const Graph& graph, classes::LoadedClasses& code, PinMaker::Made& made) {
  std::map<std::string_view, FoundSites> answers;
  for (const SiteQuestion& question : made.questions)
    answers.try_emplace(question.finding, find_sites(graph, code, question));
  for (MadePin& each : made.pins) {
    const Pin& pin = each.pin;
    const auto answer = answers.find(pin.finding);
    if (answer != answers.end() && (!pin.carried || pin.fingerprint == pin.finding))
      give_sites(answer->second, each);
  }
}

void add_remover_calls(const Graph& graph, classes::LoadedClasses& code, PinMaker::Made& made) {
  for (MadePin& each : made.pins) {
    const auto question =
        std::ranges::find(made.questions, each.pin.fingerprint, &SiteQuestion::finding);
    if (question != made.questions.end() && question->looks_far)
      note_calls_of_remover(graph, code, *question, each.pin);
  }
}

}  // namespace leakloop::pins
