#include "analyzers/limits/survey.h"

#include <algorithm>
#include <array>

#include "analyzers/classes/sites.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/limits/collections.h"
#include "support/regex.h"

namespace leakloop::limits {
namespace {

using namespace heap;
using classes::ClassFile;
using classes::Method;
using classes::MethodRef;

constexpr size_t kMostMethodsOfASurvey = 300;
constexpr int kMostLevelsOfCallers = 4;

std::vector<MethodRef> users_in(const Scope& scope, std::string_view name, std::string_view type) {
  std::vector<MethodRef> users;
  for (const ClassFile* file : scope.files) {
    if (!file->constants.has_text(name)) continue;
    for (const Method& method : file->methods) {
      if (classes::refers_to(*file, method, name, type)) users.push_back({file, &method});
    }
  }
  return users;
}

// The methods of these collections do what their names say, which is easier to read than their
// code. Classes of helpers, such as `Lists`, are entered all the same.
bool is_known_by_its_methods(const Graph& graph, ClassId id, std::string_view name) {
  return name.starts_with("kotlin/") ||
         (id != kNoClass && is_collection_class(graph, id) && !name.ends_with('s'));
}

// Reflection, a VarHandle and a field updater all need the field's name as a string.
bool may_reflect_on(const Scope& scope, std::string_view field) {
  return std::ranges::any_of(scope.files, [&](const ClassFile* file) {
    const auto has = [&](const char* text) { return file->constants.has_text(text); };
    return file->constants.has_string(field) &&
           std::ranges::any_of(std::array{"getDeclaredField", "getField", "newUpdater",
                                          "findVarHandle", "findStaticVarHandle"},
                               has);
  });
}

}  // namespace

Survey::Survey(const Values& values, const Step& field)
    : values_(values), code_(values.code()), field_(field) {
  const classes::DeclaredField* declared = code_.field_of(field.declarer, field.field);
  if (declared == nullptr) return;
  const Scope& scope = code_.full_scope_of(field.declarer, field.field, declared->modifiers);
  has_unloaded_code_ = scope.has_unloaded_code;
  is_complete_ = scope.is_complete && !may_reflect_on(scope, field.field);
  const std::vector<MethodRef> users = users_in(scope, field.field, declared->type);
  for (const MethodRef& user : users) relevant_.insert(user.method->name);
  for (const MethodRef& user : users) {
    if (entries_.size() < kMostMethodsOfASurvey) add(user, 0);
  }
  is_complete_ = is_complete_ && entries_.size() < kMostMethodsOfASurvey;
}

std::vector<const Reading*> Survey::readings() const {
  std::vector<const Reading*> readings;
  for (const Method* method : order_) {
    const Entry& entry = entries_.at(method);
    if (!entry.is_within_callers) readings.push_back(&entry.attempts.back());
  }
  return readings;
}

bool Survey::names_field(const Term& term) const {
  return term.kind == Term::Kind::kField && term.member.name == field_.field &&
         code_.graph().classes().extends(code_.find(term.member.owner, values_.home()),
                                         code_.graph().classes()[field_.declarer].name);
}

// One class may serve several fields, of which only some are kept within a bound.
bool Survey::is_of_other_owner(const Term& field) const {
  if (field.operands.empty() || classes::plain(field.operands[0])->kind != Term::Kind::kField)
    return false;
  const NodeId owner = values_.node_of(field.operands[0]);
  return owner != kNull && owner != field_.edge.from;
}

// A walk enters what may concern the field, and short methods, which may be getters.
MethodRef Survey::link(const classes::CallSite& site) const {
  constexpr size_t kShortCode = 64;
  constexpr size_t kDeepestShortCall = 5;
  const Term& call = site.call;
  const auto is_of_interest = [&](const Term* operand) {
    return operand->kind == Term::Kind::kLambda ||
           classes::mentions(operand, [&](const Term& part) { return names_field(part); });
  };
  const bool may_concern = site.is_callback || relevant_.contains(call.member.name) ||
                           classes::outermost_class(call.member.owner) ==
                               classes::outermost_class(site.caller.file->name) ||
                           std::ranges::any_of(call.operands, is_of_interest);
  if (!may_concern && site.depth > kDeepestShortCall) return {};
  const MethodRef callee = values_.callee_of(site);
  if (callee.method == nullptr) return {};
  const std::string_view declarer = callee.file->name;
  if (is_known_by_its_methods(code_.graph(), code_.find(declarer, values_.home()), declarer))
    return {};
  // A default method reaches the field by way of the owner's getters.
  const bool is_inherited = call.has_receiver && declarer != call.member.owner &&
                            values_.node_of(call.operands.front()) == field_.edge.from;
  return may_concern || is_inherited || callee.method->code.left() <= kShortCode ? callee
                                                                                 : MethodRef();
}

Reading Survey::read(MethodRef method) {
  return {code_.walk(method, [&](const classes::CallSite& site) { return link(site); }),
          [&](const Term& term) {
            if (!names_field(term)) return false;
            const bool is_other = is_of_other_owner(term);
            // That field may have referred to this owner at another time.
            if (is_other) is_complete_ = false;
            return !is_other;
          }};
}

const Reading& Survey::add(MethodRef method, int depth) {
  const auto [found, is_new] = entries_.try_emplace(method.method);
  if (!is_new) return found->second.attempts.back();
  order_.push_back(method.method);
  const Reading& reading = found->second.attempts.emplace_back(read(method));
  const classes::Modifiers modifiers = method.method->modifiers;
  const bool is_helper = modifiers.is_private() || method.method->name.starts_with("access$");
  if (reading.has(Use::Kind::kReturn) || (is_helper && !reading.is_initializer()))
    read_callers(method, depth);
  return reading;
}

void Survey::widen(const Reading& reading) { read_callers(reading.walk().start, 1); }

// A method is left to its callers only if each of them was seen to enter it. A call of the same
// name on another class may reach it too, by an interface.
void Survey::read_callers(MethodRef callee, int depth) {
  const Method& method = *callee.method;
  const ClassId declarer = code_.find(callee.file->name, values_.home());
  if (depth == kMostLevelsOfCallers || declarer == kNoClass) return;
  relevant_.insert(method.name);
  const bool leaks_holder = entries_.at(&method).attempts.back().has(Use::Kind::kReturn);
  const Scope& scope = leaks_holder ? code_.full_scope_of(declarer, method.name, method.modifiers)
                                    : code_.scope_of(declarer, method.name, method.modifiers);
  has_unloaded_code_ = has_unloaded_code_ && (!leaks_holder || scope.has_unloaded_code);
  const bool is_virtual = !method.modifiers.is_static() && !method.modifiers.is_private();
  const auto calls_it = [&](const classes::Instruction& each) {
    return each.name == method.name && each.type == method.type &&
           code_.extends(code_.find(each.owner, values_.home()), callee.file->name);
  };
  bool is_covered = scope.is_complete;
  size_t callers = 0;
  for (const MethodRef& user : users_in(scope, method.name, method.type)) {
    if (user.method == &method) continue;
    if (std::ranges::none_of(user.method->instructions, calls_it)) {
      is_covered = is_covered && !(leaks_holder && is_virtual);
      continue;
    }
    if (entries_.size() >= kMostMethodsOfASurvey) return;
    ++callers;
    // A caller that was read before may not have known that this method matters.
    if (add(user, depth + 1).walk().entered.contains(&method)) continue;
    const Reading& again = entries_.at(user.method).attempts.emplace_back(read(user));
    is_covered = is_covered && again.walk().entered.contains(&method);
  }
  entries_.at(&method).is_within_callers = is_covered && callers > 0 && is_entered_by_other(callee);
}

// Two methods that call each other must not both be left to the other.
bool Survey::is_entered_by_other(MethodRef callee) const {
  return std::ranges::any_of(entries_, [&](const auto& each) {
    return each.first != callee.method && !each.second.is_within_callers &&
           each.second.attempts.back().walk().entered.contains(callee.method);
  });
}

bool is_never_rewritten(const Values& values, const Step& step) {
  static const RE2 kFixed(
      R"(java\.lang\.(?:Class|reflect\.\w+|invoke\.\w+)|java\.security\.ProtectionDomain|)"
      R"(java\.util\.Optional)");
  Code& code = values.code();
  const Graph& graph = code.graph();
  // The step from an object to its class is no field. A lambda's fields are all final.
  if (step.declarer == kNoClass) return !is_array(graph, step.edge.from);
  if (!graph.classes()[step.declarer].has_class_file) return true;
  if (is_jdk_class(graph, step.declarer))
    return full_match(graph.classes()[step.declarer].name, kFixed);
  const classes::DeclaredField* declared = code.field_of(step.declarer, step.field);
  if (declared == nullptr || declared->modifiers.is_final()) return declared != nullptr;
  const Survey survey(values, step);
  return survey.is_complete() && std::ranges::none_of(survey.readings(), &Reading::replaces);
}

}  // namespace leakloop::limits
