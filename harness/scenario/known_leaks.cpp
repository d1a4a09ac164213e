#include "harness/scenario/known_leaks.h"

#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <re2/re2.h>

#include "harness/scenario/document.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostEntries = 10000;

std::map<std::string, std::string> parse(const Document& document) {
  constexpr std::array<std::string_view, 5> kKeys{"fingerprint", "reason", "cause", "suspect",
                                                  "type"};
  std::map<std::string, std::string> known;
  const Value root = document.root();
  if (!root.is_list() && !root.is_null()) {
    root.fail("expected a list of entries, each like \"- {fingerprint: v1:..., reason: ...}\"");
  }
  for (const Value& entry : root.items(kMostEntries)) {
    entry.expect_keys(kKeys);
    const Value value = entry.require("fingerprint");
    const std::string fingerprint = boost::algorithm::to_lower_copy(value.text());
    if (!RE2::FullMatch(fingerprint, "v1:[0-9a-f]{16}")) {
      value.fail("is not \"v1:\" and 16 hex digits; copy it from a report");
    }
    known[fingerprint] = entry.require("reason").nonempty_text();
  }
  return known;
}

std::string entry_for(const Leak& leak, const Pin& pin, const std::string& reason) {
  YAML::Emitter yaml;
  yaml << YAML::BeginSeq << YAML::BeginMap;
  const auto add = [&](const char* key, const std::string& value) {
    yaml << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << printable(value);
  };
  add("fingerprint", pin.fingerprint);
  add("reason", reason);
  add("cause", pin.cause);
  add("suspect", pin.suspect);
  add("type", leak.type);
  yaml << YAML::EndMap << YAML::EndSeq;
  return std::string(yaml.c_str()) + "\n";
}

}  // namespace

std::map<std::string, std::string> read_known_leaks(const fs::path& file) {
  if (!fs::exists(file)) return {};
  return parse(Document::read(file));
}

int accept_leaks(const fs::path& file, const std::vector<Leak>& leaks, const std::string& reason) {
  std::map<std::string, std::string> known = read_known_leaks(file);
  const size_t before = known.size();
  std::string text = try_read(file).value_or("# Leaks that leakloop accepts: see assert.known.\n");
  if (trimmed(text) == "[]") text.clear();
  if (!text.empty() && !text.ends_with('\n')) text += '\n';
  for (const Leak& leak : leaks) {
    for (const Pin& pin : leak.pins) {
      if (known.emplace(pin.fingerprint, reason).second) text += entry_for(leak, pin, reason);
    }
  }
  if (known.size() == before) return 0;
  try {
    if (parse(Document(file.string(), text)).size() != known.size())
      throw InputError("entries lost");
  } catch (const InputError&) {
    throw InputError("{}: cannot add to it; save it as UTF-8, with each entry's \"- \" unindented",
                     file.string());
  }
  replace_file(file, text);
  return static_cast<int>(known.size() - before);
}

}  // namespace leakloop
