#include "analyzers/classes/sites.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <tuple>
#include <utility>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>

#include "analyzers/classes/source_map.h"
#include "support/text.h"

namespace leakloop::classes {
namespace {

using Kind = Instruction::Kind;

constexpr std::string_view kRegisters = "registers";
constexpr std::string_view kStores = "stores";
constexpr std::string_view kCreates = "creates";

// The verbs of the APIs for threads. Any program calls those in many places.
constexpr std::string_view kStarted = "started";
constexpr std::string_view kSet = "set";

// No clue can tie a native library to its references, and few programs load more than one.
constexpr std::string_view kLoaded = "loaded";

// The points of a candidate by itself. A call of the API ranks below the making of the culprit
// until some clue ties it to this pin, since any library has other threads and hooks too.
constexpr int kForStoring = 70;
constexpr int kForAsking = 45;
constexpr int kForCreating = 34;
constexpr int kForCallingApi = 30;
constexpr int kForMakingALambda = 20;  // Which of a class's lambdas it is, a dump does not say.
constexpr int kForMakingTheContainer = 10;

// The points for each clue.
constexpr int kSameMethod = 25;
constexpr int kSameClass = 12;
constexpr int kPassesThis = 20;
constexpr int kOnlyCall = 5;          // Enough to rank above the making of the culprit.
constexpr int kMostForNearness = 10;  // One less for each line from where the culprit is made.

constexpr int kConfident = kForCallingApi + kSameClass;
constexpr size_t kMostSites = 5;

// The arguments of a call can push it this far from the field that it is made on.
constexpr int kMostLinesOfAStatement = 8;

std::string with(char separator, std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, separator == '.' ? '/' : '.', separator);
  return text;
}

// "add", "putIfAbsent", Scala's "+=" and Groovy's "<<", but no "address".
bool fills_container(std::string_view method) {
  constexpr std::array<std::string_view, 16> kVerbs{
      "add",    "put",      "set",    "offer",  "push",   "compute",   "merge", "register",
      "insert", "schedule", "submit", "update", "append", "leftShift", "$plus", "getOrElseUpdate"};
  return std::ranges::any_of(kVerbs, [&](std::string_view verb) {
    return method == verb || (method.starts_with(verb) &&
                              std::islower(static_cast<unsigned char>(method[verb.size()])) == 0);
  });
}

// Such a method also writes to a holder, as it closes a gap or puts in an empty collection.
bool takes_away(std::string_view method) {
  return method.starts_with("remove") || method.starts_with("clear");
}

bool is_of_type(const Instruction& call, std::string_view descriptor) {
  return descriptor.size() > 2 && descriptor.substr(1, descriptor.size() - 2) == call.owner;
}

int nearness(int line, const std::vector<int>& lines) {
  int best = 0;
  for (auto near = std::ranges::lower_bound(lines, line - kMostForNearness);
       near != lines.end() && *near < line + kMostForNearness;
       near = std::upper_bound(near, lines.end(), *near)) {
    // What is made after a call cannot be its argument, unless the statement spans lines.
    best = std::max(best, kMostForNearness - (*near <= line ? line - *near : 2 * (*near - line)));
  }
  return best;
}

int points_from(const std::vector<int>& lines, int line) {
  return lines.empty() ? 0 : kSameMethod + nearness(line, lines);
}

// A guess at what lies on the operand stack, as a method's instructions pass in their order.
struct Operands {
  const Instruction* field_read = nullptr;  // The last read of the pin's field.
  std::string_view other_type;              // Of the last other field that was read.
  bool has_this = false;                    // Among the arguments since the last call.

  void before(const Instruction& next) {
    has_this = has_this || (next.follows_this && next.kind != Kind::kRead);
  }

  void after(const Instruction& done) {
    if (done.kind == Kind::kRead && field_read != &done) other_type = done.type;
    // Boxing a key leaves the other arguments where they are.
    if (done.kind == Kind::kCall && done.name != "valueOf") has_this = false;
  }

  bool is_call_on_field(const Instruction& call) const {
    return call.kind == Kind::kCall && field_read != nullptr &&
           std::abs(call.line - field_read->line) <= kMostLinesOfAStatement &&
           (is_of_type(call, field_read->type) || !is_of_type(call, other_type));
  }
};

}  // namespace

SiteRanking::SiteRanking(Clues clues)
    : clues_(std::move(clues)),
      culprit_(with('/', clues_.culprit.substr(0, clues_.culprit.find("$$Lambda")))),
      field_owner_(with('/', clues_.field.substr(0, clues_.field.rfind('.')))),
      field_name_(clues_.field.substr(clues_.field.rfind('.') + 1)),
      is_lambda_(contains(clues_.culprit, "$$Lambda")) {
  const std::string getter = "get" + boost::algorithm::to_upper_copy(field_name_.substr(0, 1)) +
                             field_name_.substr(std::min<size_t>(1, field_name_.size()));
  accessors_ = {field_name_, getter, fmt::format("access${}$cp", getter),
                fmt::format("access${}$p", getter)};
}

bool SiteRanking::makes_culprit(const ClassFile& file, const Instruction& instruction) const {
  if (culprit_.empty()) return false;
  if (is_lambda_) return instruction.kind == Kind::kLambda && file.name == culprit_;
  // Groovy makes an object by a dynamic call on its class.
  const bool uses_class = clues_.is_class_object || !file.source_file.ends_with(".java");
  return instruction.owner == culprit_ &&
         (instruction.kind == Kind::kNew || (uses_class && instruction.kind == Kind::kClassName));
}

// Kotlin and Scala read a field by an accessor, which may be in a companion of its class.
bool SiteRanking::names_field(const Instruction& instruction) const {
  const bool is_access = instruction.kind == Kind::kRead || instruction.kind == Kind::kWrite;
  const bool fits = is_access ? instruction.name == field_name_
                              : instruction.kind == Kind::kCall &&
                                    std::ranges::count(accessors_, instruction.name) > 0;
  return fits && !field_name_.empty() &&
         (instruction.owner.empty() ||
          outermost_class(instruction.owner) == outermost_class(field_owner_));
}

// The constant may be the start of a numbered name, or a recipe or format for one.
bool SiteRanking::names_thread(const Instruction& instruction) const {
  constexpr size_t kLeastLength = 5;
  if (instruction.kind != Kind::kText) return false;
  const std::string& name = clues_.thread_name;
  const std::string_view start = instruction.name.substr(0, instruction.name.find_first_of("%\1"));
  if (start.size() < std::max(kLeastLength, name.size() / 2) || !name.starts_with(start))
    return false;
  return start == name || start != instruction.name ||
         name.find_first_of("0123456789", start.size()) != std::string::npos;
}

// A call on the culprit may be of a method that it inherits, as `start` is for a kind of thread.
bool SiteRanking::calls_api(const Instruction& instruction) const {
  if (instruction.kind != Kind::kCall) return false;
  return std::ranges::any_of(clues_.calls, [&](std::string_view call) {
    const size_t dot = call.rfind('.');
    const std::string_view method = call.substr(dot + 1);
    const bool fits = method.ends_with('*')
                          ? instruction.name.starts_with(method.substr(0, method.size() - 1))
                          : instruction.name == method;
    return fits && (instruction.owner.empty() || instruction.owner == culprit_ ||
                    matches_glob(std::string(call.substr(0, dot)), with('.', instruction.owner)));
  });
}

bool SiteRanking::is_known_to_take_part(const ClassFile& file) const {
  return outermost_class(file.name) == outermost_class(culprit_) ||
         clues_.tests.contains(with('.', outermost_class(file.name)));
}

int SiteRanking::points_for_class(const ClassFile& file) const {
  const auto is_clue = [&](const Instruction& each) {
    return makes_culprit(file, each) || names_thread(each) || names_field(each);
  };
  const bool has_clue = std::ranges::any_of(file.methods, [&](const Method& method) {
    return std::ranges::any_of(method.instructions, is_clue);
  });
  return has_clue || is_known_to_take_part(file) ? kSameClass : 0;
}

void SiteRanking::add(const ClassFile& file, bool is_registry) {
  files_.push_back(&file);
  if (is_registry) registries_.insert(&file);
  const int class_points = points_for_class(file);
  fields_with_culprit_.clear();
  for (const Method& method : file.methods) note_fields_with_culprit(file, method);
  for (const Method& method : file.methods) {
    if (takes_away(method.name) || (clues_.happens_often && method.name == "<clinit>")) continue;
    add_method(file, method, class_points);
  }
}

// A thread is often made for a field in one method, and started in another.
void SiteRanking::note_fields_with_culprit(const ClassFile& file, const Method& method) {
  int line = -1;
  for (const Instruction& each : method.instructions) {
    const bool is_just_a_lambda = each.kind == Kind::kLambda && !is_running(each);
    if ((makes_culprit(file, each) && !is_just_a_lambda) || names_thread(each)) line = each.line;
    if (each.kind == Kind::kWrite && each.line == line) fields_with_culprit_.insert(each.name);
  }
}

// Of a lambda that a thread runs, the thread's stack tells which one it is.
bool SiteRanking::is_running(const Instruction& instruction) const {
  return instruction.kind == Kind::kLambda &&
         clues_.running.contains(std::string(instruction.name));
}

// The call that takes what was just made, if it is of neither the JDK nor a constructor.
const Instruction* SiteRanking::handover_after(const Method& method,
                                               const Instruction& making) const {
  if (making.kind == Kind::kClassName) return nullptr;  // The next call makes the object.
  const std::span<const Instruction> later(&making + 1, std::to_address(method.instructions.end()));
  bool is_made = making.kind != Kind::kNew;
  for (const Instruction& each : later) {
    if (is_made && each.kind == Kind::kWrite) break;
    if (each.kind != Kind::kCall) continue;
    if (!std::exchange(is_made, is_made || (each.name == "<init>" && each.owner == culprit_)))
      continue;
    const bool is_helper = each.line == making.line && each.name != "<init>" &&
                           !each.owner.starts_with("java/") && each.owner != culprit_;
    return is_helper && !calls_api(each) ? &each : nullptr;
  }
  return nullptr;
}

SiteRanking::MethodClues SiteRanking::clues_in(const ClassFile& file, const Method& method) const {
  const auto is_the_lambda = [&](const Instruction& each) { return is_running(each); };
  const bool knows_lambda = is_lambda_ && std::ranges::any_of(file.methods, [&](const Method& any) {
                              return std::ranges::any_of(any.instructions, is_the_lambda);
                            });
  MethodClues found;
  int calls = 0;
  bool asks_for_own_thread = false;
  for (const Instruction& each : method.instructions) {
    const bool makes = makes_culprit(file, each) && (!knows_lambda || is_running(each));
    const Instruction* handover =
        makes && !clues_.calls.empty() ? handover_after(method, each) : nullptr;
    if (handover != nullptr) found.handovers.push_back(handover);
    if (handover == nullptr && makes) found.making_lines.push_back(each.line);
    if (handover == nullptr && (names_thread(each) || is_running(each)))
      found.naming_lines.push_back(each.line);
    if ((each.kind == Kind::kRead && fields_with_culprit_.contains(each.name)) ||
        (clues_.verb == kSet && each.name == "getClassLoader"))
      found.fetching_lines.insert(each.line);
    found.uses_field = found.uses_field || names_field(each);
    calls += calls_api(each) ? 1 : 0;
    asks_for_own_thread = asks_for_own_thread || each.name == "currentThread";
  }
  found.excuses_calls =
      clues_.verb == kSet && (calls > 1 || (asks_for_own_thread && clues_.has_new_threads));
  if (found.excuses_calls) found.fetching_lines.clear();
  std::ranges::sort(found.making_lines);
  std::ranges::sort(found.naming_lines);
  return found;
}

int SiteRanking::points_for_call(const Method& method, const MethodClues& near,
                                 const Instruction& call) const {
  if (near.uses_field || near.fetching_lines.contains(call.line)) return kSameMethod;
  return !is_lambda_ && contains(method.type, "L" + culprit_ + ";") ? kSameClass : 0;
}

// `context` has all the points for the call's surroundings, those for its class among them.
bool SiteRanking::ties_call(const Instruction& call, int context, int class_points) const {
  const bool is_for_threads = clues_.verb == kStarted || clues_.verb == kSet;
  return context > (is_for_threads ? class_points : 0) ||
         (!culprit_.empty() && call.owner == culprit_ && !is_lambda_);
}

// Outside an initializer, a write may also replace a collection with a larger copy.
int SiteRanking::points_for_writing(const Method& method, int context) const {
  if (clues_.field_use == FieldUse::kWritten) return kForStoring + context;
  return method.name.starts_with('<') ? kForMakingTheContainer : kForAsking + context;
}

int SiteRanking::points_for_making(const Instruction& instruction) const {
  const bool is_one_of_many = instruction.kind == Kind::kLambda && !is_running(instruction);
  return is_one_of_many ? kForMakingALambda : kForCreating;
}

void SiteRanking::add_method(const ClassFile& file, const Method& method, int class_points) {
  const MethodClues near = clues_in(file, method);

  const bool counts_this = file.name == culprit_ && !is_lambda_;
  Operands operands;
  for (const Instruction& each : method.instructions) {
    operands.before(each);
    const int context = class_points + points_from(near.making_lines, each.line) +
                        points_from(near.naming_lines, each.line) +
                        (operands.has_this && counts_this ? kPassesThis : 0);
    const auto propose = [&](std::string_view role, int points) {
      return &candidates_.emplace_back(Candidate{points, &file, &method, each.line, role, false,
                                                 false, !near.making_lines.empty()});
    };
    const bool may_fill = operands.is_call_on_field(each) && clues_.field_use != FieldUse::kWritten;
    if (may_fill && fills_container(each.name)) {
      propose(calls_api(each) ? kRegisters : kStores, kForStoring + context);
      operands.field_read = nullptr;
    } else if (may_fill && each.name == "get" && clues_.field_use == FieldUse::kFilledOrAsked) {
      propose(kStores, kForAsking + context);
    } else if (calls_api(each)) {
      const int ties = context + points_for_call(method, near, each);
      if (ties_call(each, ties, class_points)) {
        propose(kRegisters, kForCallingApi + ties);
      } else if (clues_.verb != kStarted && !near.excuses_calls) {
        propose(kRegisters, kForCallingApi + kOnlyCall)->is_loose = true;
      }
    } else if (std::ranges::count(near.handovers, &each) > 0) {
      propose(kRegisters, kForCreating + kSameClass + kOnlyCall)->is_handover = true;
    } else if (each.kind == Kind::kWrite && names_field(each)) {
      propose(kStores, points_for_writing(method, context));
    } else if (names_field(each)) {
      operands.field_read = &each;
    } else if (makes_culprit(file, each) || names_thread(each)) {
      propose(kCreates, points_for_making(each));
    }
    operands.after(each);
  }
}

// A method that stores into the field is an API too, and the culprit's code may call it. The caller
// of a registry ranks above it.
std::vector<SiteRanking::Candidate> SiteRanking::callers_of_stores() const {
  std::multimap<std::string_view, const Candidate*> storing;
  for (const Candidate& each : candidates_) {
    if (each.role == kStores && each.points >= kForStoring && !each.method->name.starts_with('<'))
      storing.emplace(each.method->name, &each);
  }
  const auto points_for_calling = [&](const ClassFile& file, const Instruction& call, int context) {
    int points = kForStoring - 1;
    for (auto [each, end] = storing.equal_range(call.name); each != end; ++each) {
      const ClassFile& registry = *each->second->file;
      const bool is_on_it =
          call.owner == registry.name || std::ranges::count(registry.interfaces, call.owner) > 0;
      if (is_on_it && registries_.contains(&registry) && !registries_.contains(&file))
        points = std::max(points, each->second->points + 1 + context);
    }
    return points;
  };
  std::vector<Candidate> callers;
  for (const ClassFile* file : files_) {
    for (const Method& method : file->methods) {
      const auto calls_store = [&](const Instruction& each) {
        return each.kind == Kind::kCall && storing.contains(each.name) &&
               !each.owner.starts_with("java/");
      };
      if (std::ranges::none_of(method.instructions, calls_store)) continue;
      const std::vector<int> making_lines = clues_in(*file, method).making_lines;
      if (making_lines.empty() && !is_known_to_take_part(*file)) continue;
      for (const Instruction& each : method.instructions) {
        if (!calls_store(each)) continue;
        callers.push_back({points_for_calling(*file, each, points_from(making_lines, each.line)),
                           file, &method, each.line, kRegisters, false, false,
                           !making_lines.empty()});
      }
    }
  }
  return callers;
}

// Lambdas are numbered as they are first made, which is mostly in the order of their lines.
std::vector<SiteRanking::Candidate> SiteRanking::ranked_candidates() const {
  std::vector<Candidate> ranked = callers_of_stores();
  ranked.insert(ranked.end(), candidates_.begin(), candidates_.end());
  const auto calls_api = [](const Candidate& each) { return each.role == kRegisters; };
  const auto first_call = std::ranges::find_if(candidates_, calls_api);
  const auto is_rival = [&](const Candidate& each) {
    return calls_api(each) && (!each.is_loose || each.file != first_call->file);
  };
  if (clues_.verb != kLoaded && std::ranges::any_of(candidates_, is_rival))
    std::erase_if(ranked, [](const Candidate& each) { return each.is_loose; });
  std::ranges::stable_sort(ranked, {}, [](const Candidate& each) {
    return std::tuple(-each.points, each.file->name, each.line);
  });
  if (clues_.namesake == 0 || ranked.empty()) return ranked;
  const std::string_view role = ranked.front().role;
  const auto others = std::ranges::stable_partition(ranked, [&](const Candidate& each) {
    return each.role == role && (each.is_near_culprit || each.is_handover);
  });
  const std::ranges::subrange alike(ranked.begin(), others.begin());
  std::ranges::stable_sort(alike, {}, &Candidate::line);
  if (clues_.namesake <= std::ssize(alike))
    std::ranges::rotate(alike, alike.begin() + clues_.namesake - 1);
  return ranked;
}

bool SiteRanking::is_confident() const {
  return std::ranges::any_of(candidates_,
                             [](const Candidate& each) { return each.points >= kConfident; });
}

std::vector<Site> SiteRanking::best() const {
  const std::vector<Candidate> ranked = ranked_candidates();
  std::vector<Site> sites;
  std::set<std::tuple<const Method*, int>> seen;
  for (const Candidate& each : ranked) {
    // Beside a likely site, the making of just any lambda is only noise.
    if (sites.size() == kMostSites || (is_confident() && each.points < kForCreating)) break;
    if (!seen.emplace(each.method, each.line).second || (each.line == 0 && ranked.front().line > 0))
      continue;
    // One statement may both call the API and store what it returns.
    const bool registers = std::ranges::any_of(ranked, [&](const Candidate& other) {
      return other.method == each.method && other.line == each.line && other.role == kRegisters;
    });
    const std::string_view role = registers ? kRegisters : each.role;
    SourceLine source = source_line_of(*each.file, each.line);
    std::string_view verb = role == kStores ? "stored" : "created";
    if (registers) verb = each.is_handover ? "handed over" : clues_.verb;
    sites.push_back({.method = fmt::format("{}.{}", with('.', each.file->name), each.method->name),
                     .file = std::move(source.file),
                     .line = source.line,
                     .role = std::string(role),
                     .verb = std::string(verb)});
  }
  return sites;
}

}  // namespace leakloop::classes
