#include "analyzers/limits/stamps.h"

#include <algorithm>

#include "analyzers/heap/objects.h"
#include "analyzers/limits/ageing.h"
#include "analyzers/limits/survey.h"

namespace leakloop::limits {
namespace {

using namespace heap;

// `part` is the object of each entry that has the field. Nothing if too few of them have it.
std::optional<bool> are_close(const Graph& graph, const Holder& holder,
                              NodeId Holder::Entry::* part, std::string_view field, double tick) {
  constexpr size_t kFewestStamps = 3;
  constexpr double kMoment = 5e-3;
  constexpr double kSecondsToRenewOne = 5e-5;
  std::vector<double> stamps;
  for (const Holder::Entry& entry : holder.entries) {
    if (const auto stamp = count_in(graph, entry.*part, field))
      stamps.push_back(static_cast<double>(*stamp) * tick);
  }
  if (stamps.size() < kFewestStamps) return std::nullopt;
  const auto [oldest, newest] = std::ranges::minmax(stamps);
  return newest - oldest <= kMoment + kSecondsToRenewOne * static_cast<double>(stamps.size());
}

// The seconds in one tick of the clock that is written to the field after its object was made.
std::optional<double> tick_of_renewal(const Values& values, const Step& field) {
  const Survey survey(values, field);
  std::optional<double> tick;
  for (const Reading* reading : survey.readings()) {
    if (!reading->replaces()) continue;
    for (const Event& event : reading->walk().events) {
      if (tick || event.kind != Event::Kind::kStore || !reading->is_holder(event.term)) continue;
      classes::mentions(event.value, [&](const Term& part) {
        tick = tick_of(part);
        return tick.has_value();
      });
    }
  }
  return tick;
}

bool renews_own_stamps(const Values& values, const Holder& holder) {
  constexpr int kMostFields = 8;
  const Graph& graph = values.code().graph();
  const NodeId sample = holder.entries.front().value;
  int left = kMostFields;
  ClassId id = graph.class_of(sample);
  for (int level = 0; level < kMostFields; ++level, id = graph.classes()[id].superclass) {
    const classes::ClassFile* file = values.code().file_of(id);
    if (file == nullptr) break;
    for (const auto& [name, type, modifiers] : file->fields) {
      if (type != "J" || modifiers.is_final() || modifiers.is_static() || --left < 0) continue;
      const auto tick = tick_of_renewal(values, {{sample, kNull}, id, name});
      if (tick && are_close(graph, holder, &Holder::Entry::value, name, *tick) == true) return true;
    }
  }
  return false;
}

}  // namespace

// Guava and Caffeine keep the stamps in their nodes. Either stamp is enough to expire an entry.
bool has_renewed_stamps(const Values& values, const Holder& holder) {
  if (holder.entries.empty()) return false;
  const Graph& graph = values.code().graph();
  const auto read = are_close(graph, holder, &Holder::Entry::node, "accessTime", 1e-9);
  const auto written = are_close(graph, holder, &Holder::Entry::node, "writeTime", 1e-9);
  if (read || written) return read.value_or(true) && written.value_or(true);
  return renews_own_stamps(values, holder);
}

}  // namespace leakloop::limits
