#pragma once

// Finds the bound that a person has written on the size of a collection.

#include <optional>

#include "analyzers/limits/reading.h"
#include "analyzers/limits/values.h"
#include "analyzers/model/limit.h"

namespace leakloop::limits {

struct Bound {
  std::optional<double> entries;  // Missing if the number cannot be read.
};

Limit limit_of(const Bound& bound);

// The bound that holds where either of two may apply.
Bound larger(const Bound& one, const Bound& other);

// Whether a condition has no say in whether a removal takes place: it asks only whether there is
// something to remove, or it is a setting that is on in the dump.
bool is_formality(const Values& values, const Reading& reading, classes::ConditionId id);

// The conditions of a way that are neither formalities nor among those that are `given`.
classes::Way deciding_conditions(const Values& values, const Reading& reading,
                                 const classes::Way& way, const classes::Way& given);

class SizeBounds {
 public:
  // `size` is that of the holder in the dump.
  SizeBounds(const Values& values, const Reading& reading, int64_t size)
      : values_(values), reading_(reading), size_(size) {}

  // Nothing unless each of the method's additions is bounded.
  std::optional<Bound> of_additions() const;

  // For a removal with these guards that follows each addition, as that of `removeEldestEntry`.
  std::optional<Bound> of_removal_after_each(const classes::Guards& removal) const;

 private:
  // A number that rises with each addition: the holder's size, that of a queue of its keys, or a
  // counter.
  struct Gauge {
    const Term* field = nullptr;  // Of the queue or the counter.
    bool is_read_before = false;  // It does not count the addition yet.
    bool counts_entries = true;   // It may also sum up their weights.
  };

  // What a condition that holds from some size on says of the size.
  struct Trigger {
    Bound bound;
    Gauge gauge;
    bool is_from_parameter = false;
  };

  std::optional<Gauge> gauge_of(const Term& term, const Event* addition) const;
  std::optional<Gauge> counter_of(const Term& term, const Term& field) const;
  std::optional<Trigger> trigger_of(classes::ConditionId id, const Event* addition) const;
  std::optional<Trigger> trigger_in(const classes::Guards& removal, const classes::Way& given,
                                    const Event* addition) const;
  bool resets(const Term* gauge) const;
  bool keeps_up(const Use& removal, const Use& addition) const;
  std::optional<Bound> by_removal(const Use& addition, const classes::Way& way) const;
  std::optional<Bound> by_refusal(const Use& addition, const classes::Way& way) const;
  std::optional<Bound> by_key(const Term* key, int depth) const;

  const Values& values_;
  const Reading& reading_;
  int64_t size_;
};

}  // namespace leakloop::limits
