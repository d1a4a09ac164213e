#include "analyzers/limits/reading.h"

#include <algorithm>

#include "support/regex.h"

namespace leakloop::limits {
namespace {

using classes::mentions;
using classes::plain;

// A static helper of these classes is taken as a method of its first operand.
bool has_subject(const Term& call) {
  static const RE2 kHelpers(
      R"(java/util/(?:Collections|Arrays)|kotlin/collections/\w+Kt|kotlin/jvm/internal/TypeIntrinsics|)"
      R"(.*/collect/(?:Iterables|Iterators))");
  return call.kind == Term::Kind::kCall && !call.operands.empty() &&
         (call.has_receiver || full_match(call.member.owner, kHelpers));
}

bool makes_view(std::string_view name) {
  static const RE2 kViews(
      R"(iterator|\w+Iterator|(?:navigable|descending|sequenced)?(?:[kK]eySet|[eE]ntrySet|[vV]alues)|)"
      R"((?:sub|head|tail|descending)(?:List|Map|Set)|reversed|asMap|synchronized\w+|newSetFromMap|)"
      R"(asMutable\w+)");
  return full_match(name, kViews);
}

// Whether a call only looks at a collection that is one of its arguments.
bool only_reads_arguments(const Term& call) {
  static const RE2 kReaders(
      R"(kotlin/jvm/internal/Intrinsics\..*|java/lang/invoke/StringConcatFactory\..*|)"
      R"(java/util/(?:concurrent/)?\w*(?:List|Set|Map|Queue|Deque|Vector|Collection)\.)"
      R"((?:<init>|copyOf|addAll|putAll|containsAll|removeAll|retainAll|equals)|)"
      R"(java/lang/(?:String|StringBuilder)\.\w+|java/io/Print\w+\.print\w*)");
  return full_match(std::string(call.member.owner).append(".").append(call.member.name), kReaders);
}

}  // namespace

bool runs_with(const classes::Walk& walk, const Event& removal, const Term* callback) {
  static const RE2 kRunners(
      R"(forEach\w*|compute\w*|ifPresent|execute|submit|runAsync|run|accept)");
  if (removal.callback == nullptr || removal.callback == callback) return true;
  return std::ranges::any_of(walk.events, [&](const Event& event) {
    return event.kind == Event::Kind::kCall &&
           std::ranges::count(event.term->operands, removal.callback) > 0 &&
           full_match(event.term->member.name, kRunners);
  });
}

bool asks_size(const Term& term) {
  const std::string_view name = term.member.name;
  return term.kind == Term::Kind::kCall && term.operands.size() == 1 &&
         (name == "size" || name == "mappingCount" || name == "estimatedSize");
}

bool takes_from_field(const Term& term) {
  return term.kind == Term::Kind::kCall && term.has_receiver &&
         (term.operands.size() == 1 || term.member.type.starts_with("(I)")) &&
         plain(term.operands[0])->kind == Term::Kind::kField &&
         effect_of(term) == Use::Kind::kEvict;
}

bool removes_number(const Term& call) {
  const auto& [owner, name, type] = call.member;
  if (name != "remove" || type != "(Ljava/lang/Object;)Z" || call.operands.size() != 2 ||
      (!owner.ends_with("List") && !owner.ends_with("Vector"))) {
    return false;
  }
  const Term& argument = *plain(call.operands[1]);
  const std::string_view given = argument.member.type.substr(argument.member.type.rfind(')') + 1);
  return argument.kind == Term::Kind::kNumber || argument.kind == Term::Kind::kArithmetic ||
         given == "I" || given == "J" || given == "Ljava/lang/Integer;" ||
         given == "Ljava/lang/Long;";
}

std::optional<Use::Kind> effect_of(const Term& call) {
  using enum Use::Kind;
  static const RE2 kReads(
      R"(<init>|size|mappingCount|estimatedSize|isEmpty|contains\w*|get\w*|peek\w*|element\w*|keys|)"
      R"((?:first|last|floor|ceiling|lower|higher)\w*|indexOf|has\w+|next\w*|previous\w*|forEach\w*|)"
      R"(stream|parallelStream|spliterator|to[A-Z]\w*|equals|hashCode|clone|unmodifiable\w+|sort\w*|)"
      R"(remainingCapacity|ensureCapacity|trimToSize|wait|notify\w*|min|max|any|none|count|copyOf|)"
      R"(joinTo\S*|collectionSizeOrDefault|asSequence|asIterable|filter\w*|sum\w*|plus|minus)");
  static const RE2 kAdds(
      R"((?:add|offer|put)(?:First|Last|Element|IfAbsent)?|push|computeIfAbsent|insertElementAt)");
  static const RE2 kTakes(
      R"((?:poll|take|remove)(?:First|Last)?(?:Entry|OrNull)?|pop|remove(?:Element)?(?:At)?|invalidate)");
  static const RE2 kClears("clear|removeAllElements|removeRange|setSize|drainTo");
  const std::string_view name = call.member.name;
  if (full_match(name, kReads) || makes_view(name)) return std::nullopt;
  if (full_match(name, kAdds)) return kAdd;
  if (name.starts_with("addAll") || name == "putAll") return kAddMany;
  if (full_match(name, kClears) || (name == "invalidateAll" && call.operands.size() == 1))
    return kClear;
  const std::span arguments = std::span(call.operands).subspan(call.operands.empty() ? 0 : 1);
  if (removes_number(call)) return kRemove;
  if (full_match(name, kTakes)) {
    const auto is_parameter = [](const Term& term) { return term.kind == Term::Kind::kParameter; };
    return !arguments.empty() && mentions(arguments[0], is_parameter) ? kRemove : kEvict;
  }
  if (!name.starts_with("remove") && name != "retainAll" && name != "invalidateAll") return kDoubt;
  const bool has_lambda = !arguments.empty() && arguments[0]->kind == Term::Kind::kLambda;
  return has_lambda && name != "retainAll" ? kRemoveIf : kRemove;
}

Reading::Reading(classes::Walk walk, const std::function<bool(const Term&)>& names_holder)
    : walk_(std::move(walk)), roles_(walk_.terms.size()) {
  give_roles(names_holder);
  for (const Event& event : walk_.events) {
    if (event.kind == Event::Kind::kCall) read_call(event);
    if (event.kind == Event::Kind::kStore) read_store(event);
    if (event.kind == Event::Kind::kReturn && is_holder(event.term))
      uses_.push_back({event.callback == nullptr ? Use::Kind::kReturn : Use::Kind::kDoubt, &event});
  }
  // What a collection is given as it is made, it is given only once.
  std::erase_if(uses_, [&](const Use& use) {
    const bool runs_once =
        walk_.start.method->name == "<clinit>" || (initializes_ && is_initializer());
    return use.adds() && runs_once && use.event->callback == nullptr;
  });
  // Each addition is held against each removal, so their number must stay small.
  constexpr size_t kMostUses = 64;
  is_complete_ = walk_.is_complete && uses_.size() <= kMostUses;
  if (is_complete_) return;
  uses_.resize(std::min(uses_.size(), kMostUses));
  uses_.push_back({Use::Kind::kDoubt});
  replaces_ = true;
}

void Reading::give_roles(const std::function<bool(const Term&)>& names_holder) {
  for (const Term& term : walk_.terms) {
    const bool may_name = term.kind == Term::Kind::kField || term.kind == Term::Kind::kThis;
    if (may_name && names_holder(term)) roles_[term.index] = Role::kHolder;
  }
  // What is put into the field is the holder too, even where the code still has it in a local.
  for (const Event& event : walk_.events) {
    if (event.kind == Event::Kind::kStore && is_holder(event.term) &&
        is_new_collection(event.value)) {
      mentions(event.value, [&](const Term& part) {
        if (is_new_collection(&part)) roles_[part.index] = Role::kHolder;
        return false;
      });
    }
  }
  // A loop's term comes before some of its operands, so the first round does not reach all.
  constexpr int kRounds = 3;
  for (int round = 0; round < kRounds; ++round) {
    for (const Term& term : walk_.terms)
      roles_[term.index] = std::max(roles_[term.index], role_of(term));
  }
}

bool Reading::has(Use::Kind kind) const { return std::ranges::count(uses_, kind, &Use::kind) > 0; }

bool Reading::writes(const Term& field) const {
  return field.kind == Term::Kind::kField && std::ranges::any_of(walk_.events, [&](auto& event) {
           return event.kind == Event::Kind::kStore && event.term->member == field.member;
         });
}

Reading::Role Reading::role_of(const Term& term) const {
  if (term.kind == Term::Kind::kChoice || term.kind == Term::Kind::kLoop) {
    Role role = Role::kNone;
    for (const Term* operand : term.operands) role = std::max(role, roles_[operand->index]);
    return role;
  }
  const bool is_read = term.kind == Term::Kind::kField || term.kind == Term::Kind::kElement;
  if (term.operands.empty() || (!is_read && !has_subject(term))) return Role::kNone;
  const Role subject = roles_[term.operands.front()->index];
  if (subject != Role::kHolder) return subject;
  if (term.kind == Term::Kind::kField) return Role::kNone;
  return !is_read && makes_view(term.member.name) ? Role::kHolder : Role::kEntry;
}

// Nothing else can refer to such a collection.
bool Reading::is_new_collection(const Term* term, int depth) const {
  static const RE2 kFactories(
      R"(newKeySet|new\w*Hash(?:Map|Set)|(?:mutable|array|hash|linked)\w+Of)");
  constexpr int kMostWrappers = 3;
  term = plain(term);
  if (term->kind == Term::Kind::kNew) return true;
  if (term->kind != Term::Kind::kCall || term->has_receiver || depth == kMostWrappers) return false;
  if (has_subject(*term) && makes_view(term->member.name))
    return is_new_collection(term->operands.front(), depth + 1);
  const std::string_view owner = term->member.owner;
  return (owner.starts_with("java/") || owner.starts_with("kotlin/")) &&
         full_match(term->member.name, kFactories);
}

// A constructor that writes a static field, or a field of another object, does so again and again.
bool Reading::is_initialization(const Event& store) const {
  const std::string_view start = store.callback == nullptr ? walk_.start.method->name : "";
  if (store.term->operands.empty()) return start == "<clinit>";
  const Term::Kind object = plain(store.term->operands.front())->kind;
  return object == Term::Kind::kNew || (object == Term::Kind::kThis && start == "<init>");
}

bool Reading::is_guarded_by_null(const Event& event) const {
  return std::ranges::any_of(classes::common_conditions(event.guards), [&](auto id) {
    const classes::Condition& condition = walk_.conditions[id];
    return condition.left != nullptr && condition.relation == classes::Relation::kEqual &&
           condition.right->kind == Term::Kind::kNull && is_holder(condition.left);
  });
}

void Reading::read_call(const Event& event) {
  const Term& call = *event.term;
  const bool is_method = has_subject(call);
  const auto is_the_holder = [&](const Term* term) { return is_holder(term); };
  if (std::ranges::any_of(std::span(call.operands).subspan(is_method ? 1 : 0), is_the_holder) &&
      !only_reads_arguments(call)) {
    uses_.push_back({Use::Kind::kDoubt, &event});
  }
  const Term* subject = is_method ? plain(call.operands.front()) : nullptr;
  if (subject != nullptr && is_holder(subject)) {
    // These add an entry, or remove one if their function gives null.
    if (call.member.name == "compute" || call.member.name == "merge")
      uses_.push_back({Use::Kind::kAdd, &event});
    if (const auto effect = effect_of(call)) uses_.push_back({*effect, &event});
  } else if (subject != nullptr &&
             (is_from_entry(subject) || subject->kind == Term::Kind::kGiven)) {
    const Use use{effect_of(call).value_or(Use::Kind::kDoubt)};
    if (use.adds()) uses_.push_back({Use::Kind::kFillEntry, &event});
    if (use.removes()) uses_.push_back({Use::Kind::kEmptyEntry, &event});
    if (call.member.name == "setValue") uses_.push_back({Use::Kind::kDoubt, &event});
  }
}

void Reading::read_store(const Event& event) {
  if (event.term->kind != Term::Kind::kField || !is_holder(event.term)) {
    if (is_holder(event.value)) uses_.push_back({Use::Kind::kDoubt, &event});
    return;
  }
  const Term* value = plain(event.value);
  const bool is_copy = mentions(
      value, [&](const Term& part) { return part.kind == Term::Kind::kField && is_holder(&part); });
  const bool is_empty = value->kind == Term::Kind::kNull || (is_new_collection(value) && !is_copy);
  initializes_ = initializes_ || is_initialization(event);
  const bool is_first = is_initialization(event) || is_guarded_by_null(event);
  creates_ = creates_ || (is_first && is_new_collection(value));
  replaces_ = replaces_ || !is_first;
  if (!is_empty) uses_.push_back({Use::Kind::kDoubt, &event});
  if (is_empty && !is_first) uses_.push_back({Use::Kind::kClear, &event});
}

}  // namespace leakloop::limits
