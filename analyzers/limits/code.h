#pragma once

// The code of a dump's classes outside the JDK, by name and by who can see a member. It also keeps
// the budget for all the work on the code of one dump.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "analyzers/classes/loaded_classes.h"
#include "analyzers/classes/walk.h"

namespace leakloop::limits {

// The classes that may use a member.
struct Scope {
  std::vector<const classes::ClassFile*> files;
  bool is_complete = true;         // If not, some could not be read, or there are too many.
  bool has_unloaded_code = false;  // It has all classes that its classes refer to, loaded or not.
};

class Code {
 public:
  Code(const heap::Graph& graph, classes::LoadedClasses& files) : graph_(graph), files_(files) {}

  const heap::Graph& graph() const { return graph_; }

  // The class that code in the loader `near` probably means by a name with slashes; or kNoClass.
  heap::ClassId find(std::string_view name, heap::LoaderId near);
  bool extends(heap::ClassId id, std::string_view ancestor_with_slashes) const;
  bool has_subclasses(heap::ClassId id);

  // Null for a class of the JDK, and for one that cannot be read.
  const classes::ClassFile* file_of(heap::ClassId id);
  const classes::DeclaredField* field_of(heap::ClassId id, std::string_view name);

  // The method may be inherited, also from an interface.
  classes::MethodRef method_of(heap::ClassId id, std::string_view name, std::string_view type);

  const Scope& nest_of(heap::ClassId id);
  const Scope& scope_of(heap::ClassId declarer, std::string_view name,
                        classes::Modifiers modifiers);

  // The same, with the classes that are not loaded yet but that those in it refer to.
  const Scope& full_scope_of(heap::ClassId declarer, std::string_view name,
                             classes::Modifiers modifiers);

  // Returns whether the budget still lasts. Whatever is read after that is not to be trusted.
  bool spend(size_t steps);

  // Once the budget is spent, a walk is empty and not complete.
  classes::Walk walk(classes::MethodRef start, const classes::Linker& linker);

 private:
  void index_classes();
  classes::MethodRef default_method_of(heap::ClassId id, std::string_view name,
                                       std::string_view type);
  const classes::ClassFile* unloaded_file(heap::ClassId neighbour, const std::string& name);
  bool add_unloaded(Scope& scope, heap::ClassId declarer, bool is_of_package);
  void add_to(Scope& scope, heap::ClassId id);
  const Scope& package_scope_of(heap::ClassId id);
  const Scope& widest_scope_of(heap::ClassId id);

  const heap::Graph& graph_;
  classes::LoadedClasses& files_;
  boost::unordered_flat_map<std::string_view, std::vector<heap::ClassId>> by_name_;
  std::set<heap::ClassId> superclasses_;
  std::map<heap::ClassId, Scope> nests_;
  std::map<heap::ClassId, Scope> packages_;
  std::map<heap::ClassId, Scope> widest_;
  std::map<const Scope*, Scope> full_scopes_;
  std::set<heap::ClassId> read_;
  std::set<std::string> unloaded_;
  size_t steps_ = 0;
};

// "com.acme.Shop" for "com/acme/Shop".
std::string with_dots(std::string_view name);

}  // namespace leakloop::limits
