#include "analyzers/limits/expiry.h"

#include <algorithm>
#include <array>
#include <map>

#include "analyzers/heap/names.h"
#include "analyzers/limits/keys.h"
#include "analyzers/limits/moves.h"
#include "analyzers/limits/schedules.h"
#include "analyzers/limits/size_bound.h"

namespace leakloop::limits {
namespace {

using namespace heap;

constexpr size_t kMostKindsOfTask = 32;

// The pending tasks that have the same code and the same period.
struct TaskGroup {
  const PendingTask* sample = nullptr;
  std::vector<NodeId> codes;  // One for each task.
};

// Each generation of some code has classes of its own, so they go by their names.
std::vector<TaskGroup> groups_of(const Graph& graph, std::span<const PendingTask* const> tasks) {
  std::map<std::tuple<std::string, size_t, double>, TaskGroup> by_code;
  std::map<ClassId, std::string> names;
  for (const PendingTask* task : tasks) {
    const JavaClass& type = graph.type_of(task->code);
    const auto [name, is_new] = names.try_emplace(graph.class_of(task->code));
    if (is_new) name->second = without_generated_numbers(type.name);
    TaskGroup& group = by_code[{name->second, type.record_bytes, task->period}];
    group.sample = task;
    group.codes.push_back(task->code);
  }
  std::vector<TaskGroup> groups;
  groups.reserve(by_code.size());
  for (const auto& [code, group] : by_code) groups.push_back(group);
  return groups;
}

// One class may serve several holders, of which only some have a sweeper.
bool serves_other_owner(const Graph& graph, std::span<const NodeId> near, NodeId owner) {
  if (owner == kNull || graph.class_at(owner) != kNoClass) return false;
  return std::ranges::count(near, owner) == 0 && std::ranges::any_of(near, [&](NodeId node) {
           return node != kNull && graph.class_of(node) == graph.class_of(owner);
         });
}

// A task's code, and what it has captured.
std::vector<NodeId> objects_of(const Graph& graph, const PendingTask& task) {
  std::vector<NodeId> objects{task.code};
  std::ranges::remove_copy(graph.slots(task.code), std::back_inserter(objects), kNull);
  return objects;
}

// A task that schedules itself again, or hands over to code that might, holds on for good.
bool may_go_on(const classes::Walk& walk, const Schedule& schedule) {
  return !walk.is_complete || std::ranges::any_of(walk.events, [&](const Event& event) {
    if (event.kind != Event::Kind::kCall || !is_within(event, schedule.task)) return false;
    const classes::Member& callee = event.term->member;
    const auto is_callee = [&](const classes::Method* method) {
      return method->name == callee.name && method->type == callee.type;
    };
    constexpr std::array<std::string_view, 5> kHandOvers{"run", "call", "execute", "submit",
                                                         "delayedExecutor"};
    return callee.name.starts_with("schedule") || std::ranges::count(kHandOvers, callee.name) > 0 ||
           (!callee.owner.starts_with("java/") && std::ranges::any_of(walk.entered, is_callee));
  });
}

// What the code of some pending tasks does to a holder.
class TaskReview {
 public:
  TaskReview(const Values& values, Survey& survey, const Holder& holder, size_t held)
      : values_(values),
        survey_(survey),
        holder_(holder),
        size_(size_of(values.code().graph(), holder.head())),
        held_(held),
        readings_(survey.readings()) {}

  void review(const TaskGroup& group) {
    const PendingTask& task = *group.sample;
    Code& code = values_.code();
    std::vector<const Reading*> readings = readings_;
    for (const classes::MethodRef& maker : makers_of(code, task)) readings.push_back(&read(maker));
    for (const Reading* reading : readings) {
      for (const Schedule& schedule : schedules_in(values_, reading->walk())) {
        if (may_have_made(code.graph(), schedule, task)) review(*reading, &schedule, group);
      }
    }
    // A periodic task of a class of its own needs no call to be found: its period is in the dump.
    const classes::MethodRef run = code.method_of(code.graph().class_of(task.code), "run", "()V");
    if (task.period > 0 && run.method != nullptr) review(read(run), nullptr, group);
  }

  // The loop is in one of the innermost methods that a person wrote.
  void review(const Thread& sleeper) {
    constexpr size_t kMostFrames = 6;
    for (const StackFrame& frame :
         std::span(sleeper.frames).first(std::min(sleeper.frames.size(), kMostFrames))) {
      const classes::ClassFile* file = values_.code().file_of(frame.declarer);
      if (file == nullptr) continue;
      const std::string_view name =
          std::string_view(frame.method).substr(frame.method.rfind('.') + 1);
      const auto method = std::ranges::find(file->methods, name, &classes::Method::name);
      if (method != file->methods.end()) review_loops(read({file, &*method}));
    }
  }

  std::optional<Limit> result() const {
    if (const std::optional<Lifetime> lifetime = lifetime_)
      return limit_of(is_moved_ ? Lifetime{} : *lifetime);
    // Between two runs of a task that trims it, a holder can gain any number of entries.
    return is_trimmed_ ? std::optional(Limit{.kind = Limit::Kind::kSize}) : std::nullopt;
  }

 private:
  const Reading& read(classes::MethodRef method) {
    const auto found = read_.find(method.method);
    if (found != read_.end()) return found->second;
    return read_.emplace(method.method, survey_.read(method)).first->second;
  }

  void review(const Reading& reading, const Schedule* schedule, const TaskGroup& group) {
    const double period = group.sample->period;
    const Lifetime wait{period > 0 || schedule == nullptr ? period : schedule->seconds};
    const classes::Way given =
        schedule == nullptr ? classes::Way() : classes::common_conditions(schedule->call->guards);
    // Of many tasks, one may be running just now, and so be in no queue.
    const size_t count = group.codes.size();
    const bool has_task_for_each = period == 0 && count + (count > 2 ? 1 : 0) >= held_;
    // A sweep that runs once is no limit, unless an addition or the sweep itself plans the next.
    const bool recurs = period > 0 || has_task_for_each || reading.adds() ||
                        (schedule != nullptr && may_go_on(reading.walk(), *schedule));
    for (const Use& use : reading.uses()) {
      if (!use.removes() || (schedule != nullptr && !is_within(*use.event, schedule->task)))
        continue;
      const auto age = Ageing(values_, reading, readings_).after_sweep(use, given);
      if (age && recurs) {
        add(sum_of(wait, *age), reading, use);
      } else if (has_task_for_each && is_certain(reading, use, schedule)) {
        add_for_each(wait, reading, use, group);
      } else if (period > 0 && use.kind <= Use::Kind::kClear &&
                 (use.kind == Use::Kind::kClear || use.event->is_in_loop)) {
        const SizeBounds bounds(values_, reading, size_);
        is_trimmed_ = is_trimmed_ || bounds.of_removal_after_each(use.event->guards).has_value();
      }
    }
  }

  void review_loops(const Reading& reading) {
    for (const Event& event : reading.walk().events) {
      const std::optional<Schedule> pause = as_pause(values_, event);
      if (!pause) continue;
      const classes::Way given = classes::common_conditions(event.guards);
      for (const Use& use : reading.uses()) {
        // One removal for each pause drains nothing.
        if (!use.removes() || !reading.walk().is_inside(use.event->loop, event.loop) ||
            (use.kind == Use::Kind::kEvict && use.event->loop == event.loop))
          continue;
        if (const auto age = Ageing(values_, reading, readings_).after_sweep(use, given))
          add(sum_of({pause->seconds}, *age), reading, use);
      }
      return;
    }
  }

  // Whether the task removes its entry whenever it runs.
  bool is_certain(const Reading& reading, const Use& removal, const Schedule* schedule) const {
    const auto follows_from = [&](const classes::Way& given) {
      return std::ranges::any_of(removal.event->guards, [&](const classes::Way& way) {
        return deciding_conditions(values_, reading, way, given).empty();
      });
    };
    return removal.kind != Use::Kind::kRemoveIf && schedule != nullptr &&
           std::ranges::all_of(schedule->call->guards, follows_from);
  }

  // Tasks that name what they remove must name the entries that are held. A key that the task
  // works out as it runs is not in the dump, so then the time only loses its number.
  void add_for_each(const Lifetime& wait, const Reading& reading, const Use& removal,
                    const TaskGroup& group) {
    const Term& call = *removal.event->term;
    if (call.operands.size() < 2 || call.member.type.starts_with("(I)") || have_keys(group)) {
      add(wait, reading, removal);
      return;
    }
    const Term& key = *classes::plain(call.operands[1]);
    if (key.callback == removal.event->callback) add({}, reading, removal);
  }

  bool have_keys(const TaskGroup& group) {
    const auto [known, is_new] = have_keys_.try_emplace(&group);
    if (is_new && values_.code().spend(group.codes.size())) {
      Keys keys(values_.code().graph());
      for (const NodeId code : group.codes) keys.add(code, 2);
      known->second = keys.cover(holder_);
    }
    return known->second;
  }

  // The same task may be read from several methods, of which only some know its delay.
  void add(const Lifetime& lifetime, const Reading& reading, const Use& removal) {
    is_moved_ = is_moved_ || moves_entries(values_, reading, removal.event->guards);
    if (!lifetime_ || lifetime.seconds > lifetime_->seconds) lifetime_ = lifetime;
  }

  const Values& values_;
  Survey& survey_;
  const Holder& holder_;
  int64_t size_;
  size_t held_;
  std::vector<const Reading*> readings_;
  std::map<const classes::Method*, Reading> read_;
  std::optional<Lifetime> lifetime_;
  std::map<const TaskGroup*, bool> have_keys_;
  bool is_trimmed_ = false;
  bool is_moved_ = false;
};

std::optional<Lifetime> delay_of(Code& code, const PendingTask& task) {
  const Graph& graph = code.graph();
  const Values values(code, graph.shape_of(task.code).loader, objects_of(graph, task));
  const auto link = [&](const classes::CallSite& site) {
    constexpr size_t kDeepestHelper = 4;
    return site.depth <= kDeepestHelper ? values.callee_of(site) : classes::MethodRef();
  };
  std::optional<Lifetime> longest;
  for (const classes::MethodRef& maker : makers_of(code, task)) {
    const classes::Walk walk = code.walk(maker, link);
    for (const Schedule& schedule : schedules_in(values, walk)) {
      if (!may_have_made(graph, schedule, task)) continue;
      if (may_go_on(walk, schedule)) return std::nullopt;
      longest = longer(longest.value_or(Lifetime{0}), {schedule.seconds});
    }
  }
  return longest;
}

}  // namespace

std::optional<Lifetime> lifetime_on_access(const Values& values, const Survey& survey) {
  const std::vector<const Reading*> readings = survey.readings();
  std::optional<Lifetime> longest;
  for (const Reading* reading : readings) {
    const auto addition = std::ranges::find_if(reading->uses(), &Use::adds);
    if (addition == reading->uses().end()) continue;
    const classes::Way given = classes::common_conditions(addition->event->guards);
    std::optional<Lifetime> age;
    for (const Use& use : reading->uses()) {
      if (age || !use.removes() ||
          !runs_with(reading->walk(), *use.event, addition->event->callback))
        continue;
      age = Ageing(values, *reading, readings).after_sweep(use, given);
      if (age && age->seconds == 0) age.reset();  // No clock is involved.
      if (age && moves_entries(values, *reading, use.event->guards)) age = Lifetime{};
    }
    if (!age) return std::nullopt;
    longest = longer(longest.value_or(*age), *age);
  }
  return longest;
}

std::optional<Limit> limit_by_tasks(const Values& values, Survey& survey, const Holder& holder,
                                    std::span<const PendingTask> tasks,
                                    std::span<const Thread* const> sleepers, size_t held) {
  const Graph& graph = values.code().graph();
  std::vector<const PendingTask*> candidates;
  for (const PendingTask& task : tasks) {
    if (!serves_other_owner(graph, objects_of(graph, task), holder.owner()))
      candidates.push_back(&task);
  }
  std::vector<TaskGroup> groups = groups_of(graph, candidates);
  groups.resize(std::min(groups.size(), kMostKindsOfTask));
  TaskReview review(values, survey, holder, held);
  for (const TaskGroup& group : groups) review.review(group);
  for (const Thread* sleeper : sleepers.first(std::min(sleepers.size(), kMostKindsOfTask))) {
    if (!serves_other_owner(graph, sleeper->locals, holder.owner())) review.review(*sleeper);
  }
  return review.result();
}

std::optional<Lifetime> lifetime_in_tasks(Code& code, const Question& question,
                                          std::span<const PendingTask> tasks) {
  std::map<NodeId, const PendingTask*> by_entry;
  for (const PendingTask& task : tasks) by_entry[task.entry] = &task;
  // A Timer's thread also has its next task in a local, at which a path may start.
  const auto task_on = [&](const Path& path) -> const PendingTask* {
    NodeId before = kNull;
    for (const Step& step : path.steps) {
      const auto task = by_entry.find(step.edge.from);
      if (task != by_entry.end() && (before == kNull || before == task->second->queue))
        return task->second;
      before = step.edge.from;
    }
    const auto last = by_entry.find(path.steps.back().edge.to);
    return last != by_entry.end() && before == last->second->queue ? last->second : nullptr;
  };
  std::vector<const PendingTask*> holding;
  Sharing sharing;
  for (const Path& path : question.paths) {
    const PendingTask* task = task_on(path);
    if (task == nullptr || task->period > 0) return std::nullopt;
    holding.push_back(task);
    sharing.add(task->entry, path);
  }
  const std::vector<TaskGroup> groups = groups_of(code.graph(), holding);
  if (sharing.is_shared() || groups.size() > kMostKindsOfTask) return std::nullopt;
  std::optional<Lifetime> longest;
  for (const TaskGroup& group : groups) {
    const std::optional<Lifetime> delay = delay_of(code, *group.sample);
    if (!delay) return std::nullopt;
    longest = longer(longest.value_or(*delay), *delay);
  }
  return longest;
}

}  // namespace leakloop::limits
