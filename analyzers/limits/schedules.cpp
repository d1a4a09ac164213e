#include "analyzers/limits/schedules.h"

#include <algorithm>
#include <cmath>

#include "analyzers/heap/objects.h"

namespace leakloop::limits {
namespace {

using namespace heap;
using classes::plain;

std::optional<double> product(std::optional<double> count, std::optional<double> unit) {
  return count && unit ? std::optional(*count * *unit) : std::nullopt;
}

// The operands are the scheduler, the task, the delay, perhaps a period, and perhaps a unit.
std::optional<Schedule> as_scheduling(const Values& values, const Event& event) {
  const Term& call = *event.term;
  const std::vector<const Term*>& operands = call.operands;
  if (!call.has_receiver || !call.member.name.starts_with("schedule") || operands.size() < 3)
    return std::nullopt;
  const bool has_unit = call.member.type.find("TimeUnit;)") != std::string_view::npos;
  const bool is_timer = call.member.type.starts_with("(Ljava/util/TimerTask;");
  if (!has_unit && !is_timer) return std::nullopt;
  const size_t last_time = operands.size() - (has_unit ? 2 : 1);
  const auto unit = has_unit ? values.seconds_in(operands.back()) : std::optional(1e-3);
  return Schedule{&event, plain(operands[1]), product(values.number_of(operands[last_time]), unit),
                  last_time > 2};
}

// As in `delayedExecutor(5, MINUTES).execute(task)` and `runAsync(task, delayed)`.
std::optional<Schedule> as_delayed_execution(const Values& values, const Event& event) {
  const Term& call = *event.term;
  const bool executes = call.member.name == "execute";
  const bool is_async = call.member.name == "runAsync" || call.member.name == "supplyAsync";
  if (call.operands.size() != 2 || (!executes && !is_async)) return std::nullopt;
  const Term& executor = *plain(call.operands[executes ? 0 : 1]);
  Schedule schedule{&event, plain(call.operands[executes ? 1 : 0])};
  if (executor.member.name == "delayedExecutor" && executor.operands.size() >= 2) {
    schedule.seconds =
        product(values.number_of(executor.operands[0]), values.seconds_in(executor.operands[1]));
    return schedule;
  }
  const Graph& graph = values.code().graph();
  const NodeId node = values.node_of(&executor);
  if (node == kNull || !graph.type_of(node).name.ends_with("$DelayedExecutor")) return std::nullopt;
  if (const auto nanoseconds = read_integer(graph, node, "nanoDelay"))
    schedule.seconds = static_cast<double>(*nanoseconds) / 1e9;
  if (const auto delay = read_integer(graph, node, "delay")) {
    const std::string unit = read_string(graph, follow_fields(graph, node, "unit.name"));
    schedule.seconds = product(static_cast<double>(*delay), unit_named(unit));
  }
  return schedule;
}

std::string_view lambda_host_of(std::string_view class_name) {
  const size_t mark = class_name.find("$$Lambda");
  return mark == std::string_view::npos ? "" : class_name.substr(0, mark);
}

}  // namespace

std::vector<Schedule> schedules_in(const Values& values, const classes::Walk& walk) {
  constexpr size_t kMostSchedules = 64;
  std::vector<Schedule> schedules;
  for (const Event& event : walk.events) {
    if (event.kind != Event::Kind::kCall || schedules.size() == kMostSchedules) continue;
    std::optional<Schedule> schedule = as_scheduling(values, event);
    if (!schedule) schedule = as_delayed_execution(values, event);
    if (schedule) schedules.push_back(*schedule);
  }
  return schedules;
}

std::optional<Schedule> as_pause(const Values& values, const Event& event) {
  const Term& call = *event.term;
  if (event.kind != Event::Kind::kCall || call.member.name != "sleep" || call.operands.empty() ||
      !event.is_in_loop || event.callback != nullptr) {
    return std::nullopt;
  }
  Schedule pause{.call = &event, .is_periodic = true};
  const Term* first = call.operands.front();
  if (call.has_receiver) {
    pause.seconds = product(values.number_of(call.operands.back()), values.seconds_in(first));
  } else {
    pause.seconds = call.member.type.starts_with("(J") ? product(values.number_of(first), 1e-3)
                                                       : values.seconds_in(first);
  }
  return pause;
}

bool may_have_made(const Graph& graph, const Schedule& schedule, const PendingTask& task) {
  constexpr double kRounding = 1e-3;
  if (schedule.is_periodic != (task.period > 0)) return false;
  if (schedule.is_periodic &&
      std::abs(schedule.seconds.value_or(task.period) - task.period) > kRounding)
    return false;
  const std::string& name = graph.type_of(task.code).name;
  const Term& made = *schedule.task;
  if (made.kind == Term::Kind::kNew) return with_dots(made.member.owner) == name;
  return made.kind == Term::Kind::kLambda && with_dots(made.maker) == lambda_host_of(name) &&
         made.operands.size() == instance_fields(graph, task.code).size();
}

bool is_within(const Event& event, const Term* task) {
  const Term* callback = event.callback;
  while (callback != nullptr && callback != task) callback = callback->callback;
  return callback != nullptr;
}

std::vector<classes::MethodRef> makers_of(Code& code, const PendingTask& task) {
  constexpr size_t kMostMakers = 100;
  const Graph& graph = code.graph();
  const std::string& name = graph.type_of(task.code).name;
  const std::string_view host = lambda_host_of(name);
  const ClassId centre =
      host.empty() ? graph.class_of(task.code) : code.find(host, graph.shape_of(task.code).loader);
  std::vector<classes::MethodRef> makers;
  if (code.file_of(centre) == nullptr) return makers;
  for (const classes::ClassFile* file : code.nest_of(centre).files) {
    const bool is_host = with_dots(file->name) == host;
    const auto makes_it = [&](const classes::Instruction& each) {
      return each.kind == classes::Instruction::Kind::kNew
                 ? with_dots(each.owner) == name
                 : each.kind == classes::Instruction::Kind::kLambda && is_host;
    };
    for (const classes::Method& method : file->methods) {
      if (makers.size() < kMostMakers && std::ranges::any_of(method.instructions, makes_it))
        makers.push_back({file, &method});
    }
  }
  return makers;
}

}  // namespace leakloop::limits
