#include "analyzers/pins/remover_calls.h"

#include <algorithm>
#include <set>

#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "support/regex.h"

namespace leakloop::pins {
namespace {

using namespace heap;

constexpr size_t kMostClassesAskedForCalls = 1500;

bool ends_a_life(std::string_view method) {
  static const RE2 kEnds("close|dispose|shutdown|shutDown|destroy|stop|cancel|release");
  return full_match(method, kEnds);
}

// A call by an interface has another owner, and the JDK's collections have a `remove` of their own.
bool calls_method_named(const classes::Method& method, std::string_view name) {
  using Kind = classes::Instruction::Kind;
  return std::ranges::any_of(method.instructions, [&](const classes::Instruction& each) {
    return (each.kind == Kind::kCall || each.kind == Kind::kLambda) && each.name == name &&
           !each.owner.starts_with("java/util/");
  });
}

// All loaded classes that can see the pin, if they are few enough to read.
std::optional<std::vector<ClassId>> classes_around(const Graph& graph, classes::LoadedClasses& code,
                                                   const SiteQuestion& question) {
  std::set<LoaderId> loaders{question.loader};
  for (const ClassId centre : question.centres) loaders.insert(graph.shape(centre).loader);
  std::vector<ClassId> all;
  for (const LoaderId loader : loaders) {
    std::ranges::copy_if(code.named(loader, ""), std::back_inserter(all),
                         [&](ClassId id) { return !is_jdk_class(graph, id); });
  }
  return all.size() <= kMostClassesAskedForCalls ? std::optional(all) : std::nullopt;
}

}  // namespace

void note_calls_of_remover(const Graph& graph, classes::LoadedClasses& code,
                           const SiteQuestion& question, Pin& pin) {
  const std::string& remover = pin.limit.method;
  if (pin.limit.kind != Limit::Kind::kEmptiedElsewhere || remover.empty() || !pin.explanation)
    return;
  const std::string name = remover.substr(remover.rfind('.') + 1);
  if (ends_a_life(name)) {
    pin.explanation->closer = remover;
    return;
  }
  std::optional<std::vector<ClassId>> classes = classes_around(graph, code, question);
  bool is_unused = classes.has_value();
  for (const ClassId id : classes.value_or(question.centres)) {
    const classes::LoadedClasses::ReadClass& each = code.read(id);
    is_unused = is_unused && each.problem.empty();
    for (const classes::Method& method : each.file.methods) {
      if (method.name == name || !calls_method_named(method, name)) continue;
      is_unused = false;
      const bool is_near = std::ranges::any_of(question.centres, [&](ClassId centre) {
        return package_of(graph.classes()[centre].name) == package_of(graph.classes()[id].name);
      });
      if (is_near && ends_a_life(method.name) && pin.explanation->closer.empty())
        pin.explanation->closer = graph.classes()[id].name + "." + std::string(method.name);
    }
  }
  pin.explanation->is_remover_unused = is_unused;
}

}  // namespace leakloop::pins
