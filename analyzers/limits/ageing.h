#pragma once

// Finds the removals that depend on the clock, and the age at which they drop an entry.

#include <optional>
#include <span>

#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

struct Lifetime {
  std::optional<double> seconds;  // Missing if the number cannot be read.
};

// The seconds in one tick, if the term reads a clock that counts.
std::optional<double> tick_of(const Term& term);

Limit limit_of(const Lifetime& lifetime);
Lifetime longer(const Lifetime& one, const Lifetime& other);
Lifetime sum_of(const Lifetime& one, const Lifetime& other);

class Ageing {
 public:
  // `others` has the methods that add, since an entry may get its deadline there.
  Ageing(const Values& values, const Reading& reading, std::span<const Reading* const> others)
      : values_(values), reading_(reading), others_(others) {}

  // How old an entry can be after a removal has run, if the conditions `given` hold. It is zero for
  // one that takes all. Nothing if it may leave an entry of any age.
  std::optional<Lifetime> after_sweep(const Use& removal, const classes::Way& given) const;

  // For a removal of the oldest entry that has these guards.
  std::optional<Lifetime> of_oldest(const classes::Guards& removal) const;

 private:
  std::optional<Lifetime> of_way(const classes::Way& way, bool takes_all) const;
  bool is_about_entry(const Term* term) const;
  std::optional<double> span_in(const Term* left, const Term* right) const;
  std::optional<double> span_in_objects(const Term* term) const;
  std::optional<double> span_of_deadlines() const;

  const Values& values_;
  const Reading& reading_;
  std::span<const Reading* const> others_;
};

}  // namespace leakloop::limits
