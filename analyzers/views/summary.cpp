#include <ranges>
#include <set>

#include <fmt/chrono.h>

#include "analyzers/views/views.h"
#include "support/text.h"

namespace leakloop::views {

Tables summary(const heap::Dump& dump) {
  const hprof::Catalog& catalog = dump.catalog();
  int64_t bytes = 0;
  for (const heap::ClassTotal& total : count_objects(dump)) bytes += total.bytes;
  std::set<hprof::Address> defining;
  for (const hprof::ClassRecord& record : catalog.classes | std::views::join)
    defining.insert(record.loader);
  constexpr uint64_t kYear10000 = 253402300800;
  const auto written = static_cast<std::time_t>(catalog.written_at_ms / 1000 % kYear10000);

  Table table{.key = "summary", .title = dump.name(), .columns = {{"property"}, {"value"}}};
  table.rows = {
      {"format", fmt::format("HPROF {}, ids of {} bytes", catalog.version, catalog.id_size)},
      {"written", fmt::format("{:%F %T} UTC", fmt::gmtime(written))},
      {"heap", format_bytes(static_cast<double>(bytes))},
      {"classes", catalog.counts.classes},
      {"loaders with classes", int64_t{std::ssize(defining)}},
      {"instances", catalog.counts.instances},
      {"object arrays", catalog.counts.object_arrays},
      {"primitive arrays", catalog.counts.primitive_arrays},
      {"roots", catalog.counts.roots},
  };
  return {table};
}

}  // namespace leakloop::views
