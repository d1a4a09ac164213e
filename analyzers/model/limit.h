#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace leakloop {

// What a pin's holder has written down, in the heap and in the class files, of how much it keeps.
struct Limit {
  enum class Kind : uint8_t {
    kUnknown,           // It was not asked, or its code could not be followed.
    kSize,              // It keeps no more than `entries`.
    kTime,              // It drops each entry within `seconds`, and may have `entries` too.
    kEmptiedElsewhere,  // `method` removes from it, whatever its size and the time.
    kKeyed,             // Nothing removes from it, but its keys or a condition may bound it.
    kOwned,             // Nothing removes from it, but its owner may go. Only for plain objects.
    kNeverEmptied,      // Nothing removes from it or replaces what it holds, and its owner lasts.
  };

  Kind kind = Kind::kUnknown;
  // Each of these two is missing if the holder has no such limit, or if its number cannot be read.
  std::optional<int64_t> entries;
  std::optional<double> seconds;
  int64_t size = 0;    // The entries that it has in this dump, loaders or not. Zero if unknown.
  std::string method;  // That removes from it, as in "com.acme.Bus.unsubscribe". It may be empty.

  // These two are read only for plain objects, and are true unless the code rules them out.
  bool may_have_fixed_keys = true;  // Or a condition on which it is added to.
  bool may_be_flushed = true;       // Some code removes entries that it picks itself.

  // When it gets its entries. That is read only for a dump that stands alone, and is not stored.
  enum class Filling : uint8_t { kUnknown, kAsItIsMade, kLater };
  Filling filling = Filling::kUnknown;

  bool is_stated() const { return kind == Kind::kSize || kind == Kind::kTime; }
};

}  // namespace leakloop
