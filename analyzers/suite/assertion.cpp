#include "analyzers/suite/assertion.h"

#include "analyzers/heap/objects.h"
#include "analyzers/loaders/examine.h"
#include "analyzers/objects/holder_search.h"

namespace leakloop::suite {
namespace {

using namespace heap;

// The classes on the asserting thread's stack are the test's, and so the likeliest to have a line.
void add_callers(const objects::LiveHeap& heap, pins::SiteQuestion& question) {
  for (const Thread* thread : heap.threads) {
    const auto is_of_library = [](const Frame& frame) {
      return frame.method.starts_with("leakloop.Leaks.");
    };
    const auto last = std::find_if(thread->frames.rbegin(), thread->frames.rend(), is_of_library);
    if (last == thread->frames.rend() || last.base() == thread->frames.end()) continue;
    const ClassId test = last.base()->declarer;
    if (test == kNoClass) continue;
    question.centres.push_back(test);
    question.clues.tests.emplace(classes::outermost_class(heap.graph.classes()[test].name));
  }
}

Analysis explain_object(const Graph& graph, NodeId object, const classes::CodePlaces& places) {
  objects::LiveHeap heap(graph, {});
  classes::LoadedClasses code(graph, places);
  limits::Inquiry inquiry(graph, heap.roots, code);
  objects::HolderSearch search(heap, {&object, 1},
                               [](std::string_view name) { return name.starts_with("leakloop."); });
  Analysis analysis{.file = graph.dump().name(), .counts = graph.dump().catalog().counts};
  for (objects::HolderSearch::Found& found : search.find(inquiry)) {
    auto& [pin, question] = found.blame;
    add_callers(heap, question);
    pins::explain_code(graph, code, question, pin);
    if (pin.explanation) pin.explanation->fault = Explanation::Fault::kAssertedObject;
    analysis.leaks.push_back(leak_of_objects(pin));
  }
  return analysis;
}

}  // namespace

std::optional<Analysis> explain_assertion(const Graph& graph, const classes::CodePlaces& code) {
  const NodeId mark = static_field(graph, "leakloop.Explainer", "asserted");
  const NodeId object = mark == kNull ? kNull : graph.referent(mark);
  if (object == kNull) return std::nullopt;
  Analysis analysis = graph.shape_of(object).kind == Kind::kLoader
                          ? loaders::analyze(graph, graph.owner(object), code)
                          : explain_object(graph, object, code);
  analysis.is_of_assertion = true;
  return analysis;
}

}  // namespace leakloop::suite
