#include "harness/scenario/known_leaks.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>

#include "analyzers/model/finding.h"
#include "analyzers/verdict/acceptance.h"
#include "harness/scenario/document.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostEntries = 10000;

KnownLeaks parse(const Document& document) {
  constexpr std::array<std::string_view, 6> kKeys{"fingerprint", "reason",  "cause",
                                                  "suspect",     "culprit", "type"};
  KnownLeaks known;
  const Value root = document.root();
  if (!root.is_list() && !root.is_null()) {
    root.fail("expected a list of entries, each like \"- {fingerprint: v2:..., reason: ...}\"");
  }
  for (const Value& entry : root.items(kMostEntries)) {
    entry.expect_keys(kKeys);
    const Value value = entry.require("fingerprint");
    const std::string fingerprint = boost::algorithm::to_lower_copy(value.text());
    if (!full_match(fingerprint, "v[12]:[0-9a-f]{16}")) {
      value.fail("is not \"v2:\" or \"v1:\" and 16 hex digits; copy it from a report");
    }
    known[fingerprint] = entry.require("reason").nonempty_text();
  }
  return known;
}

std::string entry_for(const Pin& pin, const std::string& loader_type, const std::string& reason) {
  YAML::Emitter yaml;
  yaml << YAML::BeginSeq << YAML::BeginMap;
  const auto add = [&](const char* key, const std::string& value) {
    yaml << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << printable(value);
  };
  add("fingerprint", finding_of(pin));
  add("reason", reason);
  add("cause", std::string(name_of(pin.cause)));
  add("suspect", pin.suspect);
  if (!pin.culprit.empty()) add("culprit", pin.culprit);
  add("type", loader_type);
  yaml << YAML::EndMap << YAML::EndSeq;
  return std::string(yaml.c_str()) + "\n";
}

// Takes out the lines of the entries with these fingerprints, but not the comments among them. An
// entry starts at its "-", and goes on while its lines are indented.
std::string without_entries(const std::string& text, const std::set<std::string>& fingerprints) {
  std::vector<std::string> blocks(1);
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    if (line.starts_with("- ") || trimmed(line) == "-") blocks.emplace_back();
    blocks.back() += line;
  }
  std::string kept = blocks.front();
  for (const std::string& block : std::span(blocks).subspan(1)) {
    const KnownLeaks entry = parse(Document("", block));
    if (entry.empty() || !fingerprints.contains(entry.begin()->first)) {
      kept += block;
      continue;
    }
    for (const std::string_view line : lines_of(block)) {
      if (trimmed(line).starts_with('#')) kept.append(line).append("\n");
    }
  }
  return kept;
}

// The entries to add to a file, and those to take out.
struct Change {
  KnownLeaks known;  // What the file will hold.
  std::string added_text;
  int added = 0;
  std::set<std::string> replaced;

  void add(const Pin& pin, const std::string& loader_type, const std::string& reason) {
    if (!known.emplace(finding_of(pin), reason).second) return;
    added_text += entry_for(pin, loader_type, reason);
    ++added;
  }

  void replace_broad_entries(const RunResult& run, const KnownLeaks& before) {
    for (const Note& note : run.notes) {
      for (const Pin& pin : note.pins) {
        if (pin.known.empty()) continue;
        for (const std::string& entry : verdict::broad_entries_naming(pin, before)) {
          replaced.insert(entry);
          known.erase(entry);
          add(pin, pin.loader_type, before.at(entry));
        }
      }
    }
  }
};

}  // namespace

KnownLeaks read_known_leaks(const fs::path& file) {
  if (!fs::exists(file)) return {};
  return parse(Document::read(file));
}

AcceptedCounts accept_leaks(const fs::path& file, std::span<const RunResult* const> runs,
                            const std::string& reason) {
  const KnownLeaks before = read_known_leaks(file);
  Change change{before};
  for (const RunResult* run : runs) change.replace_broad_entries(*run, before);
  for (const RunResult* run : runs) {
    for (const Finding& finding : findings_of(run->leaks)) {
      for (const auto& [leak, pin] : finding.members) change.add(*pin, leak->type, reason);
    }
  }
  if (change.known == before) return {};

  std::string text = try_read(file).value_or("# Leaks that leakloop accepts: see assert.known.\n");
  if (trimmed(text) == "[]") text.clear();
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  try {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    if (!change.replaced.empty()) text = without_entries(text, change.replaced);
    text += change.added_text;
    const KnownLeaks after = parse(Document(file.string(), text));
    if (!std::ranges::equal(std::views::keys(after), std::views::keys(change.known)))
      throw InputError("entries lost");
  } catch (const InputError&) {
    throw InputError("{}: cannot add to it; save it as UTF-8, with each entry's \"- \" unindented",
                     file.string());
  }
  replace_file(file, text);
  return {change.added, static_cast<int>(change.replaced.size())};
}

}  // namespace leakloop
