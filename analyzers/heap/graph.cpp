#include "analyzers/heap/graph.h"

#include <algorithm>

namespace leakloop::heap {

uint64_t Graph::shallow_size(NodeId node) const {
  const JavaClass& type = type_of(node);
  if (type.kind == Kind::kClassObject) return after_slots(node)[1];
  return type.shallow_size(type.element_size == 0 ? 0 : row(node)[1]);
}

// Rows lie in the order of the file, so a row's place tells the chunk that holds the record.
hprof::ObjectRecord Graph::record(NodeId node) const {
  const auto after = std::ranges::upper_bound(chunk_starts_, size_t{row_starts_[node]});
  const auto chunk = static_cast<size_t>(after - chunk_starts_.begin()) - 1;
  const hprof::Address address = address_of(node);
  hprof::ObjectRecord found;
  const auto test = [&](const hprof::ObjectRecord& object) {
    if (object.address == address) found = object;
  };
  for (hprof::Cursor rest = dump_.catalog().chunks.at(chunk); found.address == 0 && !rest.done();) {
    read_record(rest, test, [](const hprof::ClassRecord&) {}, [](const hprof::RootRecord&) {});
  }
  return found;
}

}  // namespace leakloop::heap
