#include "analyzers/limits/inquiry.h"

#include <algorithm>

#include "analyzers/heap/objects.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/limits/additions.h"
#include "analyzers/limits/eldest.h"
#include "analyzers/limits/expiry.h"
#include "analyzers/limits/filling.h"
#include "analyzers/limits/keys.h"
#include "analyzers/limits/known_holders.h"
#include "analyzers/limits/removers.h"
#include "analyzers/limits/size_bound.h"
#include "analyzers/limits/size_checks.h"
#include "analyzers/limits/stamps.h"
#include "analyzers/limits/weights.h"

namespace leakloop::limits {
namespace {

using namespace heap;

bool any_reading_has(const Survey& survey, Use::Kind kind) {
  return std::ranges::any_of(survey.readings(), [&](auto* reading) { return reading->has(kind); });
}

// Each method that adds must keep a bound, or else all its callers.
std::optional<Bound> bound_of_all_additions(const Values& values, Survey& survey, int64_t size) {
  const auto bound_in = [&](const Reading* reading) {
    return SizeBounds(values, *reading, size).of_additions();
  };
  const auto adders = [&] {
    std::vector<const Reading*> readings = survey.readings();
    std::erase_if(readings, [](auto* each) { return !each->adds() && each->is_complete(); });
    return readings;
  };
  if (any_reading_has(survey, Use::Kind::kEvict) || any_reading_has(survey, Use::Kind::kClear)) {
    for (const Reading* reading : adders()) {
      if (!bound_in(reading).value_or(Bound{}).entries) survey.widen(*reading);
    }
  }
  std::optional<Bound> all;
  for (const Reading* reading : adders()) {
    const std::optional<Bound> bound = bound_in(reading);
    if (!bound) return std::nullopt;
    all = larger(all.value_or(*bound), *bound);
  }
  return all;
}

// The objects on the way to the holder, the nearest first. Code that uses it runs in one of them.
std::vector<NodeId> context_of(const Holder& holder) {
  constexpr size_t kMostObjects = 8;
  std::vector<NodeId> context;
  for (auto step = holder.approach.rbegin();
       step != holder.approach.rend() && context.size() < kMostObjects; ++step) {
    context.push_back(step->edge.from);
  }
  context.insert(context.end(), holder.objects.begin(), holder.objects.end());
  return context;
}

// Entries that are kept young do not expire, so only a size can still be trusted.
Limit unless_renewed(Limit limit, const Values& values, const Holder& holder) {
  if (!limit.seconds || !has_renewed_stamps(values, holder)) return limit;
  limit.seconds.reset();
  if (limit.entries) limit.kind = Limit::Kind::kSize;
  return limit;
}

// A `clear` in a method that adds nothing is most often that of a `close`, beside a removal by
// name.
bool may_be_flushed(const Survey& survey) {
  const bool removes_by_name = any_reading_has(survey, Use::Kind::kRemove);
  return !survey.is_complete() ||
         std::ranges::any_of(survey.readings(), [&](const Reading* reading) {
           return reading->has(Use::Kind::kEvict) || reading->has(Use::Kind::kRemoveIf) ||
                  reading->has(Use::Kind::kEmptyEntry) || reading->has(Use::Kind::kDoubt) ||
                  (reading->has(Use::Kind::kClear) && (reading->adds() || !removes_by_name));
         });
}

Values values_for(Code& code, const Holder& holder) {
  const ClassId declarer = holder.approach.empty() ? kNoClass : holder.approach.back().declarer;
  return {code, declarer == kNoClass ? kBootLoader : code.graph().shape(declarer).loader,
          context_of(holder)};
}

}  // namespace

const std::vector<PendingTask>& Inquiry::tasks() {
  if (!tasks_) tasks_ = pending_tasks(graph_, roots_);
  return *tasks_;
}

// A slot whose object can refer to another of its class may be the head of a list of any length.
bool Inquiry::may_form_chains(const std::set<ClassId>& entry_classes) {
  return std::ranges::any_of(entry_classes, [&](ClassId id) {
    const classes::ClassFile* file = code_.file_of(id);
    return file != nullptr && std::ranges::any_of(file->fields, [&](const auto& field) {
             return !field.modifiers.is_static() &&
                    field.type == std::string("L").append(file->name).append(";");
           });
  });
}

// Code that outgrows an array replaces it, or replaces an object on the way to it.
std::optional<Limit> Inquiry::limit_of_array(const Values& values, const Holder& holder,
                                             NodeId array) {
  const auto is_fixed = [&](const Step& step) {
    const bool is_from_thread =
        roots_.thread_at(step.edge.from) != nullptr ||
        (step.declarer != kNoClass &&
         graph_.classes()[step.declarer].name == "java.lang.Thread$FieldHolder");
    return (is_from_thread && &step != &holder.approach.back()) || is_never_rewritten(values, step);
  };
  if (holder.approach.empty() || holder.has_inner_collections ||
      code_.file_of(holder.approach.back().declarer) == nullptr ||
      may_form_chains(holder.entry_classes) || !std::ranges::all_of(holder.approach, is_fixed)) {
    return std::nullopt;
  }
  return Limit{.kind = Limit::Kind::kSize, .entries = std::ssize(graph_.slots(array))};
}

std::optional<Limit> Inquiry::stated_limit(const Values& values, const Holder& holder,
                                           Survey& survey, const Question& question) {
  const bool is_atomic = graph_.type_of(holder.head()).name.ends_with(".AtomicReferenceArray");
  const NodeId array = is_atomic ? follow_fields(graph_, holder.head(), "array") : holder.head();
  if (is_array(graph_, array)) return limit_of_array(values, holder, array);
  if (auto limit = limit_in_fields(graph_, holder)) return limit;
  if (auto limit = limit_by_eldest(values, holder, survey)) return limit;
  auto bound = bound_of_all_additions(values, survey, size_of(graph_, holder.head()));
  if (bound && evicts_other_keys(values, holder, survey)) bound.reset();
  if (bound && bound->entries) return limit_of(*bound);
  if (likeliest_remover(holder, survey)) {
    if (const auto lifetime = lifetime_on_access(values, survey)) return limit_of(*lifetime);
    if (auto limit = limit_by_tasks(values, survey, holder, tasks(), sleeping_threads(roots_),
                                    question.most_of_a_family))
      return limit;
  }
  if (auto limit = limit_by_weight(values, survey, size_of(graph_, holder.head()))) return limit;
  // A check of the size that is not understood may still be a bound, so it must not convict.
  const auto checks_size = [&](const Reading* reading) { return acts_on_size(values, *reading); };
  if (bound || std::ranges::any_of(survey.readings(), checks_size)) return limit_of(Bound{});
  return std::nullopt;
}

Limit Inquiry::answer_for(const Holder& holder, const Question& question) {
  const Step field = holder.approach.empty() ? Step() : holder.approach.back();
  const Values values = values_for(code_, holder);
  Survey survey(values, field);

  // The number of entries says nothing where one entry can take in more and more. Nor does their
  // age, since an entry that is in use stays young.
  if (!holder.has_shared_entries) {
    const std::optional<Limit> limit = stated_limit(values, holder, survey, question);
    const bool may_fill_entries = any_reading_has(survey, Use::Kind::kFillEntry) ||
                                  (!survey.is_complete() && has_keys(graph_, holder));
    if (limit && (!holder.has_inner_collections || !may_fill_entries))
      return unless_renewed(*limit, values, holder);
  }
  if (question.wants_only_stated) return {};
  const std::optional<std::string> remover = likeliest_remover(holder, survey);
  const bool may_flush = may_be_flushed(survey);
  if (!remover && !is_never_emptied(graph_, holder, survey)) return {};
  Limit limit{.kind = Limit::Kind::kEmptiedElsewhere, .method = remover.value_or("")};
  if (!remover)
    limit.kind = lasts(values, holder) ? Limit::Kind::kNeverEmptied : Limit::Kind::kOwned;
  if (!question.is_of_plain_objects && limit.kind != Limit::Kind::kNeverEmptied)
    return remover ? limit : Limit();

  // This widens the survey to the callers, so it comes last.
  const bool is_keyed = adds_on_condition(values, survey) ||
                        (has_keys(graph_, holder) &&
                         !(question.is_of_plain_objects ? adds_only_new_keys(values, survey)
                                                        : holder.is_keyed_by_held));
  if (is_keyed && limit.kind == Limit::Kind::kNeverEmptied) limit.kind = Limit::Kind::kKeyed;
  limit.may_have_fixed_keys = is_keyed || !question.is_of_plain_objects;
  limit.may_be_flushed = may_flush || !question.is_of_plain_objects;
  return limit;
}

// A collection that is an entry of another has no field of its own, and is reached through that
// one's.
Limit::Filling Inquiry::filling_of(const Question& question) {
  const std::optional<Holder> holder = find_holder(graph_, collections_, question);
  if (!holder) return Limit::Filling::kUnknown;
  const auto field =
      std::find_if(holder->approach.rbegin(), holder->approach.rend(), [&](const Step& step) {
        return step.declarer != kNoClass && !is_jdk_class(graph_, step.declarer) &&
               !is_collection_class(graph_, step.declarer);
      });
  if (field == holder->approach.rend()) return Limit::Filling::kUnknown;
  const Values values = values_for(code_, *holder);
  Survey survey(values, *field);
  const Limit::Filling filling =
      field == holder->approach.rbegin() ? filling_of_holder(survey) : filling_of_entries(survey);
  return code_.spend(0) ? filling : Limit::Filling::kUnknown;
}

Limit Inquiry::answer(const Question& question) {
  if (question.paths.empty()) return {};
  std::set<ClassId> value_classes;
  if (auto limit = limit_of_thread_local(graph_, collections_, question, value_classes))
    return may_form_chains(value_classes) ? Limit() : *limit;
  if (const auto lifetime = lifetime_in_tasks(code_, question, tasks()))
    return code_.spend(0) ? limit_of(*lifetime) : Limit();
  const std::optional<Holder> holder = find_holder(graph_, collections_, question);
  if (!holder) return {};
  // A limit in a holder's own fields needs no code, unless its entries may grow.
  if (!holder->has_shared_entries && !holder->has_inner_collections) {
    if (const auto limit = limit_in_fields(graph_, *holder))
      return unless_renewed(*limit, values_for(code_, *holder), *holder);
  }
  Limit limit = answer_for(*holder, question);
  if (!code_.spend(0)) limit = {};
  if (limit.size == 0) limit.size = size_of(graph_, holder->head());
  return limit;
}

}  // namespace leakloop::limits
