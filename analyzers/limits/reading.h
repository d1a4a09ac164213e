#pragma once

// What one method does to a holder.

#include <functional>
#include <optional>
#include <vector>

#include "analyzers/classes/walk.h"

namespace leakloop::limits {

using classes::Event;
using classes::Term;

struct Use {
  enum class Kind : uint8_t {
    kAdd,
    kAddMany,
    kEvict,       // Removes one entry of the code's own choice, such as the oldest.
    kClear,       // Or replaces the holder with an empty one.
    kRemoveIf,    // Removes each entry that a lambda picks.
    kRemove,      // Removes what a caller names, which may be nothing.
    kFillEntry,   // Adds to a collection inside an entry.
    kEmptyEntry,  // Removes from one.
    kReturn,      // Gives the holder to the method's caller.
    kDoubt,       // Anything else by which the holder may lose an entry.
  };

  Kind kind = Kind::kDoubt;
  const Event* event = nullptr;

  bool adds() const { return kind <= Kind::kAddMany; }
  bool removes() const { return kind >= Kind::kEvict && kind <= Kind::kRemove; }
};

class Reading {
 public:
  // `names_holder` is asked of each field, and of `this`.
  Reading(classes::Walk walk, const std::function<bool(const Term&)>& names_holder);

  const classes::Walk& walk() const { return walk_; }
  const std::vector<Use>& uses() const { return uses_; }
  bool has(Use::Kind kind) const;
  bool adds() const { return has(Use::Kind::kAdd) || has(Use::Kind::kAddMany); }
  bool is_complete() const { return is_complete_; }
  bool creates() const {
    return creates_;
  }  // It gives the field a new collection as its first value.
  bool replaces() const { return replaces_; }  // It gives the field another value.
  bool is_initializer() const { return walk_.start.method->name.starts_with('<'); }

  // A view of the holder, such as its keys or an iterator, counts as the holder.
  bool is_holder(const Term* term) const { return roles_[term->index] == Role::kHolder; }
  bool is_from_entry(const Term* term) const { return roles_[term->index] == Role::kEntry; }

  // Whether the walk writes the field that the term reads.
  bool writes(const Term& field) const;

 private:
  enum class Role : uint8_t { kNone, kEntry, kHolder };

  void give_roles(const std::function<bool(const Term&)>& names_holder);
  Role role_of(const Term& term) const;
  bool is_new_collection(const Term* term, int depth = 0) const;
  bool is_initialization(const Event& store) const;
  bool is_guarded_by_null(const Event& event) const;
  void read_call(const Event& event);
  void read_store(const Event& event);

  classes::Walk walk_;
  std::vector<Role> roles_;  // Of each term.
  std::vector<Use> uses_;
  bool is_complete_ = true;
  bool initializes_ = false;
  bool creates_ = false;
  bool replaces_ = false;
};

// Whether a removal runs in the course of a callback, or of the walk's own method if that is null.
// One in another lambda does so only if that lambda goes to a collection or an executor, or is
// called: it may also be kept for a later `close`.
bool runs_with(const classes::Walk& walk, const Event& removal, const Term* callback);

bool asks_size(const Term& term);

// Whether it is a call such as `order.poll()`, on a collection in a field.
bool takes_from_field(const Term& term);

// Given an Integer, a list's `remove` looks for that number and not at that index.
bool removes_number(const Term& call);

// What a call of a collection's method does to it. Nothing for one that only reads.
std::optional<Use::Kind> effect_of(const Term& call);

}  // namespace leakloop::limits
