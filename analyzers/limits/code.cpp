#include "analyzers/limits/code.h"

#include <algorithm>

#include "analyzers/classes/sites.h"
#include "analyzers/heap/names.h"
#include "analyzers/heap/provenance.h"
#include "analyzers/heap/roots.h"
#include "support/regex.h"

namespace leakloop::limits {
namespace {

using namespace heap;
using classes::ClassFile;

constexpr size_t kMostClassesOfAScope = 1500;
constexpr size_t kMostClassesOfADump = 4000;
constexpr size_t kMostUnloadedClassesOfADump = 2000;
constexpr size_t kMostStepsOfADump = 4'000'000;
constexpr int kDeepestHierarchy = 20;

bool is_in_nest(std::string_view name, std::string_view outermost) {
  return classes::outermost_class(name) == outermost;
}

bool names_array_or_jdk_class(std::string_view name) {
  static const RE2 kPrefix(R"(^(?:\[|(?:javax?|jdk|sun|com/sun|org/w3c|org/xml|org/ietf)/))");
  return partial_match(name, kPrefix);
}

classes::MethodRef declared_in(const ClassFile& file, std::string_view name,
                               std::string_view type) {
  for (const classes::Method& method : file.methods) {
    if (method.name == name && method.type == type) return {&file, &method};
  }
  return {};
}

}  // namespace

std::string with_dots(std::string_view name) {
  std::string dotted(name);
  std::ranges::replace(dotted, '/', '.');
  return dotted;
}

void Code::index_classes() {
  if (!superclasses_.empty()) return;
  superclasses_.insert(kNoClass);
  for (const Loader& loader : graph_.loaders()) {
    for (const ClassId id : loader.classes) {
      const JavaClass& type = graph_.classes()[id];
      superclasses_.insert(type.superclass);
      if (type.has_class_file) by_name_[type.name].push_back(id);
    }
  }
}

ClassId Code::find(std::string_view name, LoaderId near) {
  if (name.starts_with("java/")) return kNoClass;
  index_classes();
  const auto named = by_name_.find(with_dots(name));
  if (named == by_name_.end()) return kNoClass;
  const auto own =
      std::ranges::find(named->second, near, [&](ClassId id) { return graph_.shape(id).loader; });
  return own == named->second.end() ? named->second.front() : *own;
}

bool Code::extends(ClassId id, std::string_view ancestor_with_slashes) const {
  return id != kNoClass && graph_.classes().extends(id, with_dots(ancestor_with_slashes));
}

bool Code::has_subclasses(ClassId id) {
  index_classes();
  return superclasses_.contains(id);
}

const ClassFile* Code::file_of(ClassId id) {
  if (id == kNoClass || !graph_.classes()[id].has_class_file) return nullptr;
  if (!read_.contains(id)) {
    if (read_.size() == kMostClassesOfADump || is_jdk_class(graph_, id)) return nullptr;
    read_.insert(id);
  }
  const ClassFile& file = files_.read(id).file;
  return file.name.empty() ? nullptr : &file;
}

const classes::DeclaredField* Code::field_of(ClassId id, std::string_view name) {
  const ClassFile* file = file_of(id);
  if (file == nullptr) return nullptr;
  const auto field = std::ranges::find(file->fields, name, &classes::DeclaredField::name);
  return field == file->fields.end() ? nullptr : &*field;
}

classes::MethodRef Code::method_of(ClassId id, std::string_view name, std::string_view type) {
  ClassId ancestor = id;
  for (int left = kDeepestHierarchy; left > 0; --left) {
    const ClassFile* file = file_of(ancestor);
    if (file == nullptr) break;
    if (const auto found = declared_in(*file, name, type); found.method != nullptr) return found;
    ancestor = graph_.classes()[ancestor].superclass;
  }
  // A superclass that cannot be read may have the method, and would win over an interface.
  const bool has_read_all =
      ancestor != kNoClass && graph_.classes()[ancestor].name == "java.lang.Object";
  return has_read_all ? default_method_of(id, name, type) : classes::MethodRef();
}

// The nearest interface is taken, since it overrides those that it extends.
classes::MethodRef Code::default_method_of(ClassId id, std::string_view name,
                                           std::string_view type) {
  constexpr size_t kMostAncestors = 32;
  std::vector<ClassId> ancestors{id};
  for (size_t next = 0; next < std::min(ancestors.size(), kMostAncestors); ++next) {
    const ClassId each = ancestors[next];
    const ClassFile* file = file_of(each);
    if (file == nullptr || !spend(1 + file->interfaces.size())) continue;
    if (const auto found = declared_in(*file, name, type); found.method != nullptr) return found;
    for (const std::string_view named : file->interfaces)
      ancestors.push_back(find(named, graph_.shape(each).loader));
    ancestors.push_back(graph_.classes()[each].superclass);
  }
  return {};
}

// Groovy reaches fields by their names at run time, so its code cannot be cleared.
void Code::add_to(Scope& scope, ClassId id) {
  const ClassFile* file = scope.files.size() < kMostClassesOfAScope ? file_of(id) : nullptr;
  if (file == nullptr || file->constants.has_text("groovy/lang/MetaClass"))
    scope.is_complete = false;
  if (file != nullptr && std::ranges::count(scope.files, file) == 0) scope.files.push_back(file);
}

// A nested class that is not loaded yet counts too: it may be the task that will clear a full list.
const Scope& Code::nest_of(ClassId id) {
  const auto [entry, is_new] = nests_.try_emplace(id);
  Scope& scope = entry->second;
  if (!is_new) return scope;
  const std::string_view outermost = classes::outermost_class(graph_.classes()[id].name);
  std::set<std::string> seen;
  for (const ClassId each : files_.named(graph_.shape(id).loader, outermost)) {
    const std::string& name = graph_.classes()[each].name;
    if (is_in_nest(name, outermost) && seen.insert(name).second) add_to(scope, each);
  }
  for (size_t next = 0; next < scope.files.size() && seen.size() < kMostClassesOfAScope; ++next) {
    for (const std::string_view named : scope.files[next]->constants.class_names()) {
      const std::string name = with_dots(named);
      if (seen.size() > kMostClassesOfAScope || !is_in_nest(name, outermost) ||
          !seen.insert(name).second) {
        continue;
      }
      const ClassFile& file = files_.read_beside(id, name).file;
      if (!file.name.empty()) scope.files.push_back(&file);
    }
  }
  scope.is_complete = scope.is_complete && seen.size() < kMostClassesOfAScope;
  return scope;
}

const Scope& Code::package_scope_of(ClassId id) {
  const auto [entry, is_new] = packages_.try_emplace(id, nest_of(id));
  const std::string_view package = package_of(graph_.classes()[id].name);
  if (!is_new) return entry->second;
  for (const ClassId each : files_.named(graph_.shape(id).loader, package)) {
    if (package_of(graph_.classes()[each].name) == package) add_to(entry->second, each);
  }
  return entry->second;
}

// Which loaders delegate to which is not in a dump, so all count. Of the generations of one class,
// one is read. Where there are too many classes, the package is the likeliest part of them.
const Scope& Code::widest_scope_of(ClassId id) {
  const auto [entry, is_new] = widest_.try_emplace(id, package_scope_of(id));
  Scope& scope = entry->second;
  if (!is_new) return scope;
  index_classes();
  std::vector<ClassId> others;
  for (const auto& [name, ids] : by_name_) {
    const auto own = std::ranges::find(ids, graph_.shape(id).loader,
                                       [&](ClassId each) { return graph_.shape(each).loader; });
    const ClassId chosen = own == ids.end() ? ids.front() : *own;
    const bool is_generated = name.starts_with("jdk.internal.") || name.starts_with("sun.reflect.");
    if (!is_generated && !is_jdk_class(graph_, chosen)) others.push_back(chosen);
    if (others.size() <= kMostClassesOfAScope) continue;
    scope.is_complete = false;
    return scope;
  }
  std::ranges::sort(others, {}, [&](ClassId each) -> auto& { return graph_.classes()[each].name; });
  for (const ClassId each : others) add_to(scope, each);
  return scope;
}

// Compilers give a nest access to its private members by methods such as `access$000`.
const Scope& Code::scope_of(ClassId declarer, std::string_view name, classes::Modifiers modifiers) {
  if (modifiers.is_private() || name.starts_with("access$")) return nest_of(declarer);
  return modifiers.is_visible_everywhere() ? widest_scope_of(declarer) : package_scope_of(declarer);
}

const ClassFile* Code::unloaded_file(ClassId neighbour, const std::string& name) {
  if (unloaded_.size() == kMostUnloadedClassesOfADump && !unloaded_.contains(name)) return nullptr;
  unloaded_.insert(name);
  const ClassFile& file = files_.read_beside(neighbour, name).file;
  return file.name.empty() ? nullptr : &file;
}

// Each class is sought where the one that refers to it came from. Returns whether all were found.
bool Code::add_unloaded(Scope& scope, ClassId declarer, bool is_of_package) {
  const std::string_view package = package_of(graph_.classes()[declarer].name);
  std::set<std::string_view> seen;
  std::vector<ClassId> neighbours;
  for (const ClassFile* file : scope.files) {
    seen.insert(file->name);
    const ClassId loaded = find(file->name, graph_.shape(declarer).loader);
    neighbours.push_back(loaded == kNoClass ? declarer : loaded);
  }
  bool has_all = true;
  for (size_t next = 0; next < scope.files.size(); ++next) {
    const ClassId neighbour = neighbours[next];
    for (const std::string_view named : scope.files[next]->constants.class_names()) {
      if (!seen.insert(named).second || names_array_or_jdk_class(named)) continue;
      const std::string name = with_dots(named);
      if (is_of_package && package_of(name) != package) continue;
      if (scope.files.size() >= kMostClassesOfAScope || !spend(1)) return false;
      const ClassFile* file = unloaded_file(neighbour, name);
      has_all = has_all && file != nullptr && !file->constants.has_text("groovy/lang/MetaClass");
      if (file == nullptr) continue;
      scope.files.push_back(file);
      neighbours.push_back(neighbour);
    }
  }
  return has_all;
}

const Scope& Code::full_scope_of(ClassId declarer, std::string_view name,
                                 classes::Modifiers modifiers) {
  const Scope& loaded = scope_of(declarer, name, modifiers);
  const auto [entry, is_new] = full_scopes_.try_emplace(&loaded, loaded);
  Scope& scope = entry->second;
  if (is_new && scope.is_complete) {
    scope.has_unloaded_code = &loaded == &nest_of(declarer) ||
                              add_unloaded(scope, declarer, !modifiers.is_visible_everywhere());
  }
  return scope;
}

bool Code::spend(size_t steps) {
  steps_ += steps;
  return steps_ <= kMostStepsOfADump;
}

classes::Walk Code::walk(classes::MethodRef start, const classes::Linker& linker) {
  classes::Walk walk;
  walk.start = start;
  walk.is_complete = false;
  if (spend(1)) walk = classes::walk_method(start, linker);
  steps_ += walk.steps;
  return walk;
}

}  // namespace leakloop::limits
