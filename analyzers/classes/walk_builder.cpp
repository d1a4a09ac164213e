#include "analyzers/classes/walk_builder.h"

#include <algorithm>

#include "analyzers/classes/interpreter.h"

namespace leakloop::classes {
namespace {

constexpr size_t kMostWalkSteps = 200'000;
constexpr size_t kDeepestCall = 8;
constexpr size_t kMostWays = 6;
constexpr size_t kMostConditions = 48;

// Boxing, unboxing and the checks for null return what they are given.
bool returns_its_operand(const Term& call) {
  const auto& [owner, name, type] = call.member;
  if (call.operands.empty() || !owner.starts_with("java/")) return false;
  const bool is_box = owner == "java/lang/Integer" || owner == "java/lang/Long" ||
                      owner == "java/lang/Boolean" || owner == "java/lang/Number";
  if (!is_box) return name == "requireNonNull";
  return name.ends_with("Value") || (name == "valueOf" && !type.starts_with("(L"));
}

}  // namespace

size_t words_of(std::string_view type) {
  if (type.empty() || type == "V") return 0;
  return type == "J" || type == "D" ? 2 : 1;
}

Signature signature_of(std::string_view descriptor) {
  Signature signature;
  const size_t end = descriptor.rfind(')');
  if (end == std::string_view::npos) return signature;
  for (size_t begin = 1; begin < end;) {
    size_t last = std::min(descriptor.find_first_not_of('[', begin), end);
    if (descriptor[last] == 'L') last = std::min(descriptor.find(';', last), end);
    signature.parameters.push_back(words_of(descriptor.substr(begin, last + 1 - begin)));
    begin = last + 1;
  }
  signature.result = words_of(descriptor.substr(end + 1));
  return signature;
}

void WalkBuilder::spend(size_t steps) {
  walk_.steps += steps;
  if (walk_.steps > kMostWalkSteps) throw hprof::Damage(0, "the code is too long to follow");
}

Term* WalkBuilder::make(Term term, const Position& at) {
  spend(1 + term.operands.size());
  term.maker = at.place.file->name;
  term.callback = at.callback;
  term.index = walk_.terms.size();
  term.moment = walk_.events.size();
  return &walk_.terms.emplace_back(std::move(term));
}

const Term* WalkBuilder::number(double value, const Position& at) {
  return make({.kind = Term::Kind::kNumber, .number = value}, at);
}

const Term* WalkBuilder::choose(std::span<const Alternative> alternatives, const Position& at) {
  const auto differ = [](const Alternative& one, const Alternative& next) {
    return one.value != next.value;
  };
  if (std::ranges::adjacent_find(alternatives, differ) == alternatives.end())
    return alternatives.empty() ? nullptr : alternatives.front().value;
  Term choice{.kind = Term::Kind::kChoice};
  for (const auto& [value, guards] : alternatives) {
    if (value == nullptr) continue;
    spend(guards.size());
    choice.operands.push_back(value);
    choice.guards.push_back(guards);
  }
  return make(std::move(choice), at);
}

void WalkBuilder::record(Event::Kind kind, const Term* term, const Term* value,
                         const Position& at) {
  spend(at.guards.size());
  walk_.events.push_back({kind, term, value, at.guards, at.callback, at.loop,
                          at.loop != at.loop_of_callback, at.place, walk_.events.size()});
  // A collection goes on by the name of its field, since that is what a walk is asked about.
  if (kind == Event::Kind::kStore && term->kind == Term::Kind::kField && !term->operands.empty() &&
      term->operands[0]->kind == Term::Kind::kNew && at.place.method->name == "<init>" &&
      !term->member.type.starts_with("Ljava/util/")) {
    stored_[{term->operands[0], term->member.name}] = value;
  }
}

int WalkBuilder::new_loop(int outer) {
  walk_.outer_loops.push_back(outer);
  return static_cast<int>(walk_.outer_loops.size() - 1);
}

const Term* WalkBuilder::stored_in(const Term* object, std::string_view field) const {
  const auto stored = stored_.find({plain(object), field});
  return stored == stored_.end() ? nullptr : stored->second;
}

ConditionId WalkBuilder::add_test(Condition condition) {
  walk_.conditions.push_back(condition);
  condition.relation = static_cast<Relation>(static_cast<uint8_t>(condition.relation) ^ 1U);
  walk_.conditions.push_back(condition);
  return static_cast<ConditionId>(walk_.conditions.size() - 2);
}

Guards WalkBuilder::bounded(Guards guards) {
  for (const Way& way : guards) spend(guards.size() * (1 + way.size() / 4));
  const auto is_long = [](const Way& way) { return way.size() > kMostConditions; };
  if (guards.size() <= kMostWays && std::ranges::none_of(guards, is_long)) return guards;
  Way sure = common_conditions(guards);
  if (sure.size() > kMostConditions / 2) sure.erase(sure.begin(), sure.end() - kMostConditions / 2);
  sure.push_back(add_test({}));
  return {sure};
}

std::pair<Guards, Guards> WalkBuilder::outcomes_of(const Term* value, const Position& at,
                                                   int depth) {
  constexpr int kDeepestChoice = 4;
  value = plain(value);
  if (value->kind == Term::Kind::kNumber)
    return value->number == 0 ? std::pair(Guards(), Guards{Way()})
                              : std::pair(Guards{Way()}, Guards());
  // Kotlin negates a boolean by an exclusive or with one.
  if (value->kind == Term::Kind::kArithmetic && value->member.name == "^" &&
      value->operands[1]->number == 1 && depth < kDeepestChoice) {
    const auto [yes, no] = outcomes_of(value->operands[0], at, depth + 1);
    return {no, yes};
  }
  if (value->kind != Term::Kind::kChoice || depth == kDeepestChoice) {
    const ConditionId test = add_test({value, number(0, at), Relation::kUnequal});
    return {Guards{Way{test}}, Guards{Way{opposite_of(test)}}};
  }
  Guards when_true;
  Guards when_false;
  for (size_t index = 0; index < value->operands.size(); ++index) {
    const auto [yes, no] = outcomes_of(value->operands[index], at, depth + 1);
    when_true = bounded(either(std::move(when_true), both(value->guards[index], yes)));
    when_false = bounded(either(std::move(when_false), both(value->guards[index], no)));
  }
  return {when_true, when_false};
}

MethodRef WalkBuilder::link(const Term& call, bool is_exact, bool is_callback,
                            const Position& at) const {
  if (stack_.size() >= kDeepestCall) return {};
  const MethodRef callee = linker_({call, at.place, stack_.size(), is_exact, is_callback});
  return std::ranges::count(stack_, callee.method) == 0 ? callee : MethodRef();
}

const Term* WalkBuilder::enter(MethodRef callee, std::span<const Term* const> arguments,
                               Position& at) {
  walk_.entered.insert(callee.method);
  stack_.push_back(callee.method);
  Position inside = at;
  inside.place = callee;
  const std::vector<Alternative> returns = interpret(*this, arguments, inside);
  stack_.pop_back();
  // The code after a method that always throws is walked all the same.
  if (!returns.empty()) at.guards.clear();
  for (const Alternative& each : returns)
    at.guards = bounded(either(std::move(at.guards), each.guards));
  const Term* result = choose(returns, at);
  return result == nullptr ? make({}, at) : result;
}

const Term* WalkBuilder::construct(const Term& object, const Term& call) {
  Term& made = walk_.terms[object.index];
  made.member = call.member;
  made.operands = call.operands;
  return &made;
}

const Term* WalkBuilder::call(Term call, bool is_exact, Position& at) {
  if (returns_its_operand(call)) return call.operands.front();
  const Term* made = make(std::move(call), at);
  if (const MethodRef callee = link(*made, is_exact, /*is_callback=*/false, at); callee.method)
    return enter(callee, made->operands, at);
  record(Event::Kind::kCall, made, nullptr, at);
  return made;
}

void WalkBuilder::enter_lambda(Term& lambda, Position at) {
  at.callback = &lambda;
  at.loop = at.loop_of_callback = new_loop(at.loop);
  // Of a reference such as `list::remove`, the first captured value is the receiver.
  Term code{.kind = Term::Kind::kCall,
            .member = lambda.member,
            .operands = lambda.operands,
            .has_receiver = !lambda.operands.empty()};
  const size_t parameters = signature_of(lambda.member.type).parameters.size();
  const MethodRef callee = link(code, /*is_exact=*/false, /*is_callback=*/true, at);
  const bool has_receiver =
      callee.method == nullptr ? code.has_receiver : !callee.method->modifiers.is_static();
  while (code.operands.size() < parameters + (has_receiver ? 1 : 0))
    code.operands.push_back(make({.kind = Term::Kind::kGiven}, at));
  if (callee.method == nullptr) {
    record(Event::Kind::kCall, make(std::move(code), at), nullptr, at);
    return;
  }
  const Term* result = enter(callee, code.operands, at);
  record(Event::Kind::kReturn, result, nullptr, at);
  if (lambda.member.type.ends_with(")Z")) lambda.guards = {outcomes_of(result, at).first};
}

void WalkBuilder::enter_task(const Term& object, Position at) {
  at.callback = &object;
  at.loop = at.loop_of_callback = new_loop(at.loop);
  for (const Member& entry : {Member{object.member.owner, "run", "()V"},
                              Member{object.member.owner, "call", "()Ljava/lang/Object;"}}) {
    const Term code{
        .kind = Term::Kind::kCall, .member = entry, .operands = {&object}, .has_receiver = true};
    if (const MethodRef callee = link(code, /*is_exact=*/true, /*is_callback=*/true, at);
        callee.method != nullptr) {
      record(Event::Kind::kReturn, enter(callee, code.operands, at), nullptr, at);
    }
  }
}

}  // namespace leakloop::classes
