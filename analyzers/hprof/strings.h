#pragma once

#include <bit>
#include <optional>
#include <string_view>

#include "analyzers/hprof/cursor.h"
#include "support/large_containers.h"

namespace leakloop::hprof {

// The strings of a dump by their ids. A JVM with many classes has millions, of which few are ever
// asked for, so adding one must be cheap. It only goes to the front of its bucket's chain, which
// takes no comparison, and so the cache misses of many overlap.
class Strings {
 public:
  Strings() : Strings(0, sizeof(Address)) {}
  Strings(size_t count, size_t id_size) : id_size_(id_size), newest_(std::bit_ceil(count + 1)) {
    entries_.reserve(count + 1);
    entries_.emplace_back();  // So that index 0 can end a chain.
  }

  // `body` is that of a record in the file. Of two strings with one id, the later one counts.
  void add(Cursor body) {
    uint32_t& newest = newest_[bucket_of(Cursor(body).id())];
    const std::string_view bytes = body.bytes(body.left());
    entries_.push_back({bytes.data(), static_cast<uint32_t>(bytes.size()), newest});
    newest = static_cast<uint32_t>(entries_.size() - 1);
  }

  std::optional<std::string_view> find(Address id) const {
    for (uint32_t index = newest_[bucket_of(id)]; index != 0; index = entries_[index].older) {
      const Entry& entry = entries_[index];
      if (load_address(entry.body, id_size_) == id)
        return std::string_view(entry.body, entry.length).substr(id_size_);
    }
    return std::nullopt;
  }

 private:
  struct Entry {
    const char* body = nullptr;  // The id, and then the text.
    uint32_t length = 0;
    uint32_t older = 0;  // The next entry of the chain.
  };

  size_t bucket_of(Address id) const { return (scatter(id) >> 32U) & (newest_.size() - 1); }

  size_t id_size_;
  LargeVector<uint32_t> newest_;  // The first entry of each bucket's chain.
  LargeVector<Entry> entries_;
};

}  // namespace leakloop::hprof
