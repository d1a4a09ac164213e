#pragma once

// Asks a holder for its limit. docs/limits.md says what is read, and what is not.
//
// A false size or time would hide a leak, and a false "never emptied" would convict a healthy JVM.
// So each answer needs all that it rests on to be read, and in doubt the answer is unknown.

#include <optional>
#include <vector>

#include "analyzers/limits/code.h"
#include "analyzers/limits/holder.h"
#include "analyzers/limits/pending_tasks.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

class Survey;
class Values;

// It answers the questions about one dump, and reads nothing before the first.
class Inquiry {
 public:
  Inquiry(const heap::Graph& graph, const heap::Roots& roots, classes::LoadedClasses& files)
      : graph_(graph), roots_(roots), code_(graph, files), collections_(graph) {}

  Limit answer(const Question& question);
  Limit::Filling filling_of(const Question& question);

 private:
  const std::vector<PendingTask>& tasks();
  bool may_form_chains(const std::set<heap::ClassId>& entry_classes);
  std::optional<Limit> limit_of_array(const Values& values, const Holder& holder,
                                      heap::NodeId array);

  std::optional<Limit> stated_limit(const Values& values, const Holder& holder, Survey& survey,
                                    const Question& question);
  Limit answer_for(const Holder& holder, const Question& question);

  const heap::Graph& graph_;
  const heap::Roots& roots_;
  Code code_;
  Collections collections_;
  std::optional<std::vector<PendingTask>> tasks_;
};

}  // namespace leakloop::limits
