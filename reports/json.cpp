#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "reports/json_fields.h"
#include "reports/reports.h"
#include "reports/wording.h"
#include "support/error.h"

namespace leakloop::reports {
namespace {

using Json = nlohmann::ordered_json;
using Stored = nlohmann::json;  // The ordered kind would take quadratic time over many keys.

template <class T>
concept Optional = requires(T value) { value.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };
template <class T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

template <class T>
Json encode(const T& value) {
  if constexpr (std::same_as<T, double>) {
    return std::round(value * 1e4) / 1e4;
  } else if constexpr (std::same_as<T, Unmeasured>) {
    return nullptr;
  } else if constexpr (Plain<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (Optional<T>) {
    return value ? encode(*value) : Json();
  } else if constexpr (Map<T>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) object[key] = encode(item);
    return object;
  } else if constexpr (std::ranges::range<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(encode(item));
    return array;
  } else {
    Json object = Json::object();
    fields(value, [&](const char* key, const auto& member) { object[key] = encode(member); });
    return object;
  }
}

// The second argument only picks the type.
auto value_named(std::string_view name, Verdict /*type*/) { return verdict_named(name); }
auto value_named(std::string_view name, NoteKind /*type*/) { return note_kind_named(name); }
auto value_named(std::string_view name, Cause /*type*/) { return cause_named(name); }
auto value_named(std::string_view name, Ruling /*type*/) { return ruling_named(name); }
auto value_named(std::string_view name, Limit::Kind /*type*/) { return limit_kind_named(name); }
auto value_named(std::string_view name, Pile::Unit /*type*/) { return pile_unit_named(name); }
auto value_named(std::string_view name, Shortage /*type*/) { return shortage_named(name); }
auto value_named(std::string_view name, PinState /*type*/) { return pin_state_named(name); }

// A missing key keeps its default, so that a later release can add keys.
template <class T>
void decode(const Stored& json, T& value) {
  if constexpr (std::is_arithmetic_v<T> && !std::same_as<T, bool>) {
    constexpr double kLargest = sizeof(T) < 8 ? kLargestCount : 1e15;
    if (!json.is_number() || std::abs(json.get<double>()) > kLargest) {
      throw InputError("expected a number below {:g}", kLargest);
    }
    json.get_to(value);
  } else if constexpr (Plain<T>) {
    json.get_to(value);
  } else if constexpr (std::is_enum_v<T>) {
    const auto name = json.get<std::string>();
    const std::optional<T> named = value_named(name, value);
    if (!named) throw InputError("unknown value \"{}\"", name);
    value = *named;
  } else if constexpr (Optional<T>) {
    if (!json.is_null()) decode(json, value.emplace());
  } else if constexpr (Map<T>) {
    for (const auto& [key, item] : json.get_ref<const Stored::object_t&>())
      decode(item, value[key]);
  } else if constexpr (std::ranges::range<T>) {
    for (const Stored& item : json.get_ref<const Stored::array_t&>())
      decode(item, value.emplace_back());
  } else {
    if (!json.is_object()) throw InputError("expected an object");
    fields(value, [&](const char* key, auto& member) {
      try {
        if (json.contains(key)) decode(json.at(key), member);
      } catch (const std::exception& error) {
        throw InputError("{}: {}", key, error.what());
      }
    });
  }
}

// Names from a dump need not be valid UTF-8.
std::string serialized(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + "\n";
}

Json with_format(const Json& body) {
  Json json{{"format", kResultFormat}};
  json.update(body);
  return json;
}

// Findings are derived from the leaks, so they are written and never read.
Json encode_findings(std::span<const Leak> leaks) {
  Json findings = Json::array();
  for (const Finding& finding : findings_of(leaks)) {
    const Pin& pin = finding.pin();
    Json pins = Json::array();
    for (const auto& [leak, member] : finding.members)
      pins.push_back({{"fingerprint", member->fingerprint}, {"family", leak->family}});
    findings.push_back({{"fingerprint", finding_of(pin)},
                        {"kind", finding.is_of_objects() ? "objects" : "loaders"},
                        {"target", finding.leak().target},
                        {"headline", headline_of(pin)},
                        {"advice", advice_of(pin)},
                        {"cause", name_of(pin.cause)},
                        {"suspect", pin.suspect},
                        {"culprit", pin.culprit},
                        {"sites", encode(pin.sites)},
                        {"path", encode(pin.path)},
                        {"loaders", finding.loaders},
                        {"metaspace_bytes", encode(finding.metaspace_bytes)},
                        {"heap_bytes", finding.heap_bytes},
                        {"minor", finding.is_minor},
                        {"pins", pins}});
    if (!pin.stack.empty()) findings.back()["stack"] = encode(pin.stack);
    if (pin.limit.is_stated()) findings.back()["limit"] = encode(pin.limit);
    if (pin.pile) findings.back()["pile"] = encode(pin.pile);
    if (const std::optional<SuiteGrowth> growth = pin.suite) {
      findings.back()["tests"] = growth->tests;
      findings.back()["possible_tests"] = growth->possible_tests;
      findings.back()["finished_tests"] = growth->finished_tests;
    }
  }
  return findings;
}

// A holder that is not blamed gets no headline and no advice.
Json encode_holders(std::span<const Pin> pins) {
  Json holders = Json::array();
  for (const Pin& pin : pins) {
    holders.push_back({{"name", pin.suspect},
                       {"of", pin.culprit},
                       {"pile", encode(pin.pile)},
                       {"limit", encode(pin.limit)},
                       {"path", encode(pin.path)}});
  }
  return holders;
}

Json with_findings(const RunResult& run) {
  Json json = with_format(encode(run));
  json["findings"] = encode_findings(run.leaks);
  return json;
}

Json encode_tables(std::span<const Table> tables) {
  Json json = Json::object();
  for (const Table& table : tables) {
    Json& rows = json[table.key] = Json::array();
    for (const std::vector<Datum>& row : table.rows) {
      Json& object = rows.emplace_back();
      for (size_t index = 0; index < row.size(); ++index) {
        object[table.columns[index].key] =
            std::visit([](const auto& datum) { return encode(datum); }, row[index]);
      }
    }
    if (table.left_out > 0) json[table.key + "_left_out"] = table.left_out;
  }
  return json;
}

Json side_of(const RunResult& run) {
  Json side = encode(run);
  for (const char* key : {"loaders_per_iteration", "metaspace_per_iteration"}) {
    std::optional<double> sum;
    for (const Json& target : side["targets"]) {
      if (!target[key].is_null()) sum = sum.value_or(0) + target[key].get<double>();
    }
    side[key] = encode(sum);
  }
  return side;
}

}  // namespace

std::string json(const RunResult& run) { return serialized(with_findings(run)); }

std::string json(const Batch& batch) {
  RunResult all{.name = batch.name, .verdict = outcome_of(batch), .reason = reason_of(batch)};
  for (const Cell& cell : batch.cells) {
    all.iterations = std::clamp(all.iterations + cell.run.iterations, 0, kLargestCount);
    all.seconds += cell.run.seconds;
    all.notes.insert(all.notes.end(), cell.run.notes.begin(), cell.run.notes.end());
    all.leaks.insert(all.leaks.end(), cell.run.leaks.begin(), cell.run.leaks.end());
  }
  Json json = with_findings(all);
  json["cells"] = encode(batch.cells);
  return serialized(json);
}

std::string json(const Analysis& analysis) {
  return serialized(with_format({{"file", analysis.file},
                                 {"dump", encode(analysis.counts)},
                                 {"partial", analysis.partial},
                                 {"reason", headline(analysis)},
                                 {"out_of_memory", encode(analysis.out_of_memory)},
                                 {"findings", encode_findings(analysis.leaks)},
                                 {"holders", encode_holders(analysis.holders)},
                                 {"leaks", encode(analysis.leaks)},
                                 {"notes", encode(analysis.notes)}}));
}

std::string json(const Comparison& comparison) {
  return serialized(with_format({{"outcome", name_of(comparison.outcome)},
                                 {"reason", reason_of(comparison)},
                                 {"went", encode(comparison.went)},
                                 {"stayed", encode(comparison.stayed)},
                                 {"came", encode(comparison.came)},
                                 {"before", side_of(comparison.before)},
                                 {"after", side_of(comparison.after)}}));
}

std::string json(const RecordCounts& counts) { return serialized({{"dump", encode(counts)}}); }

std::string json(std::span<const Table> tables) { return serialized(encode_tables(tables)); }

std::string json(const TrendResult& trend) {
  Json json = encode_tables(trend.tables);
  json["outcome"] = word_for(trend);
  json["reason"] = headline(trend);
  json["findings"] = encode_findings(trend.leaks);
  return serialized(json);
}

std::string journal_line(const Sample& sample) {
  Json json = encode(sample);
  json["loaders"] = total_loaders(sample.families);
  return serialized(json, -1);
}

std::string journal_line(const Turnover& turnover) { return serialized(encode(turnover), -1); }
std::string journal_line(const DumpFindings& dump) { return serialized(encode(dump), -1); }

std::variant<RunResult, Batch> parse_result(std::string_view text, const fs::path& file) {
  try {
    const Stored json = Stored::parse(text);
    int format = 0;
    decode(json.at("format"), format);
    if (format > kResultFormat) {
      throw InputError("has format {}, from a newer leakloop; this one reads format {}", format,
                       kResultFormat);
    }
    RunResult run;
    decode(json.at("verdict"), run.verdict);
    decode(json, run);
    if (!json.contains("cells")) return run;
    Batch batch{run.name};
    decode(json.at("cells"), batch.cells);
    return batch;
  } catch (const std::exception& error) {
    throw InputError("{}: {}", file.string(), error.what());
  }
}

template <class Entry>
Entry parse_journal_line(std::string_view line, const std::string& place) {
  try {
    Entry entry;
    decode(Stored::parse(line), entry);
    return entry;
  } catch (const std::exception& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

template Sample parse_journal_line(std::string_view, const std::string&);
template Turnover parse_journal_line(std::string_view, const std::string&);
template DumpFindings parse_journal_line(std::string_view, const std::string&);

}  // namespace leakloop::reports
