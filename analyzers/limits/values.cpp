#include "analyzers/limits/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <boost/algorithm/string/predicate.hpp>

#include "analyzers/heap/objects.h"
#include "analyzers/limits/collections.h"

namespace leakloop::limits {
namespace {

using namespace heap;
using classes::plain;

// Terms share their operands, so the work may double with each level.
constexpr int kDeepestTerm = 8;

std::optional<double> number_in(const Field& field) {
  switch (field.type) {
    case hprof::Type::kObject:
      return std::nullopt;
    case hprof::Type::kFloat:
      return std::bit_cast<float>(static_cast<uint32_t>(field.value));
    case hprof::Type::kDouble:
      return std::bit_cast<double>(field.value);
    default:
      return static_cast<double>(signed_value(field.type, field.value));
  }
}

std::optional<double> calculate(const classes::Member& operation, double left, double right) {
  const std::string_view name = operation.name;
  if (name == "+") return left + right;
  if (name == "-") return left - right;
  if (name == "*") return left * right;
  if (name == "min") return std::min(left, right);
  if (name == "max") return std::max(left, right);
  if (name != "/" || right == 0) return std::nullopt;
  return operation.type == "I" || operation.type == "J" ? std::trunc(left / right) : left / right;
}

}  // namespace

std::optional<double> unit_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, double>, 10> kUnits{{{"nanos", 1e-9},
                                                                        {"nanoseconds", 1e-9},
                                                                        {"micros", 1e-6},
                                                                        {"microseconds", 1e-6},
                                                                        {"millis", 1e-3},
                                                                        {"milliseconds", 1e-3},
                                                                        {"seconds", 1},
                                                                        {"minutes", 60},
                                                                        {"hours", 3600},
                                                                        {"days", 86400}}};
  for (const auto& [unit, seconds] : kUnits) {
    if (boost::algorithm::iends_with(name, unit)) return seconds;
  }
  return std::nullopt;
}

Values Values::within(NodeId object) const {
  std::vector<NodeId> context = context_;
  context.insert(context.begin(), object);
  return {code_, graph_.shape_of(object).loader, std::move(context)};
}

NodeId Values::in_context(std::string_view class_name) const {
  const auto found = std::ranges::find_if(
      context_, [&](NodeId node) { return code_.extends(graph_.class_of(node), class_name); });
  return found == context_.end() ? kNull : *found;
}

// Where the code's own way to an object cannot be followed, as from a task to its outer instance,
// the object of that class in the context is meant.
std::optional<Field> Values::field_of(const Term& term, int depth) const {
  std::vector<Field> fields;
  if (term.operands.empty()) {
    const ClassId named = code_.find(term.member.owner, home_);
    if (named == kNoClass) return std::nullopt;
    fields = graph_.classes().statics(named);
    if (const ClassId parent = graph_.classes()[named].superclass; parent != kNoClass)
      std::ranges::copy(graph_.classes().statics(parent), std::back_inserter(fields));
  } else if (plain(term.operands[0])->kind != Term::Kind::kNew) {
    const NodeId object = node_of(term.operands[0], depth + 1);
    fields = instance_fields(graph_, object == kNull ? in_context(term.member.owner) : object);
  }
  const auto field = std::ranges::find(fields, term.member.name, &Field::name);
  return field == fields.end() ? std::nullopt : std::optional(*field);
}

NodeId Values::node_of(const Term* term, int depth) const {
  term = plain(term);
  if (term->kind == Term::Kind::kThis) return in_context(term->member.owner);
  if (term->kind != Term::Kind::kField || depth > kDeepestTerm) return kNull;
  const std::optional<Field> field = field_of(*term, depth);
  return field && field->type == hprof::Type::kObject ? graph_.find(field->value) : kNull;
}

std::optional<double> Values::result_of(const Term& call, int depth) const {
  const auto& [owner, name, type] = call.member;
  const std::vector<const Term*>& operands = call.operands;
  if (operands.size() == 1 && name == "get" && owner.starts_with("java/util/concurrent/atomic/"))
    return number_of(operands[0], depth + 1);
  const std::optional<double> unit =
      name.starts_with("to") || name == "getSeconds" ? unit_named(name) : std::nullopt;
  if (!unit || operands.empty() || operands.size() > 2) return std::nullopt;
  const std::optional<double> seconds = seconds_in(operands[0], depth + 1);
  const auto count = operands.size() == 2 ? number_of(operands[1], depth + 1) : std::optional(1.0);
  return seconds && count ? std::optional(std::round(*seconds * *count / *unit)) : std::nullopt;
}

std::optional<double> Values::number_of(const Term* term, int depth) const {
  term = plain(term);
  if (term->kind == Term::Kind::kNumber) return term->number;
  if (depth > kDeepestTerm || !code_.spend(1)) return std::nullopt;
  if (term->kind == Term::Kind::kField) {
    std::optional<Field> field = field_of(*term, depth);
    if (!field || field->type != hprof::Type::kObject)
      return field ? number_in(*field) : std::nullopt;
    const auto boxed = read_integer(graph_, graph_.find(field->value), "value");
    return boxed ? std::optional(static_cast<double>(*boxed)) : std::nullopt;
  }
  if (term->kind == Term::Kind::kLength) {
    const NodeId array = node_of(term->operands[0], depth + 1);
    return is_array(graph_, array) ? std::optional(static_cast<double>(graph_.slots(array).size()))
                                   : std::nullopt;
  }
  const bool is_math = term->member.owner == "java/lang/Math" && term->operands.size() == 2;
  if (term->kind == Term::Kind::kArithmetic || (term->kind == Term::Kind::kCall && is_math)) {
    const std::optional<double> left = number_of(term->operands[0], depth + 1);
    const std::optional<double> right = number_of(term->operands[1], depth + 1);
    return left && right ? calculate(term->member, *left, *right) : std::nullopt;
  }
  return term->kind == Term::Kind::kCall ? result_of(*term, depth) : std::nullopt;
}

std::optional<double> Values::seconds_in(const Term* term, int depth) const {
  term = plain(term);
  if (term->kind == Term::Kind::kCall) {
    const bool makes_duration = term->member.owner == "java/time/Duration" &&
                                term->member.name.starts_with("of") && term->operands.size() == 1;
    const auto unit = makes_duration ? unit_named(term->member.name) : std::nullopt;
    const auto count = unit ? number_of(term->operands[0], depth + 1) : std::nullopt;
    return unit && count ? std::optional(*unit * *count) : std::nullopt;
  }
  if (term->kind != Term::Kind::kField) return std::nullopt;
  const NodeId node = node_of(term);
  if (term->member.type.ends_with("Unit;")) {
    return node == kNull ? unit_named(term->member.name)
                         : unit_named(read_string(graph_, follow_fields(graph_, node, "name")));
  }
  const auto seconds = read_integer(graph_, node, "seconds");
  if (term->member.type != "Ljava/time/Duration;" || !seconds) return std::nullopt;
  return static_cast<double>(*seconds) +
         static_cast<double>(read_integer(graph_, node, "nanos").value_or(0)) / 1e9;
}

std::optional<bool> Values::holds(const classes::Condition& condition) const {
  if (condition.left == nullptr) return std::nullopt;
  const std::optional<double> left = number_of(condition.left);
  const std::optional<double> right = number_of(condition.right);
  if (!left || !right) return std::nullopt;
  const std::array outcomes{*left == *right, *left != *right,
                            *left<*right, *left >= *right, *left> * right, *left <= *right};
  return outcomes.at(static_cast<size_t>(condition.relation));
}

void Values::add_summands(const Term* term, double factor, int depth,
                          std::vector<Summand>& sum) const {
  while (term->kind == Term::Kind::kLoop) term = term->operands.front();
  const std::string_view name = term->member.name;
  const bool is_binary = depth < kDeepestTerm && code_.spend(1) && term->operands.size() == 2;
  const bool is_arithmetic = is_binary && term->kind == Term::Kind::kArithmetic;
  if (is_arithmetic && (name == "+" || name == "-")) {
    add_summands(term->operands[0], factor, depth + 1, sum);
    add_summands(term->operands[1], name == "+" ? factor : -factor, depth + 1, sum);
    return;
  }
  if (is_binary && !number_of(term)) {
    for (const size_t side : {0U, 1U}) {
      const Term* other = term->operands[1 - side];
      const std::optional<double> known = number_of(term->operands[side]);
      if (!known) continue;
      // `Math.max(0, size - n)` is how code counts the entries that are too many.
      if (name == "max" && *known == 0) return add_summands(other, factor, depth + 1, sum);
      if (is_arithmetic && name == "*") return add_summands(other, factor * *known, depth + 1, sum);
      if (is_arithmetic && name == "/" && side == 1 && *known != 0)
        return add_summands(other, factor / *known, depth + 1, sum);
    }
  }
  sum.push_back({factor, term});
}

std::vector<Summand> Values::difference(const Term* left, const Term* right) const {
  std::vector<Summand> sum;
  add_summands(left, 1, 0, sum);
  if (right != nullptr) add_summands(right, -1, 0, sum);
  return sum;
}

classes::MethodRef Values::callee_of(const classes::CallSite& site) const {
  const auto& [owner, name, type] = site.call.member;
  const ClassId named = code_.find(owner, home_);
  const classes::MethodRef declared = code_.method_of(named, name, type);
  const classes::Method* method = declared.method;
  if (site.is_exact ||
      (method != nullptr && (method->modifiers.is_static() || method->modifiers.is_private() ||
                             method->modifiers.is_final()))) {
    return declared;
  }
  if (site.call.has_receiver) {
    const Term* receiver = plain(site.call.operands.front());
    if (receiver->kind == Term::Kind::kNew)
      return code_.method_of(code_.find(receiver->member.owner, home_), name, type);
    if (const NodeId node = node_of(receiver))
      return code_.method_of(graph_.class_of(node), name, type);
  }
  return method == nullptr || code_.has_subclasses(named) ? classes::MethodRef() : declared;
}

}  // namespace leakloop::limits
