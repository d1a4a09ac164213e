#include "harness/scenario/document.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>
#include <utility>

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include "harness/scenario/units.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop {
namespace {

constexpr size_t kMostBytes = size_t{1} << 20;
constexpr int64_t kMostExpandedBytes = int64_t{2} << 20;
constexpr size_t kBytesOfAnItem = 2;  // The least that one takes in a file.
constexpr size_t kMostKeys = 10000;
constexpr size_t kMostTextBytes = 65536;

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t index = 1; index < row.size(); ++index) {
      const size_t replaced = diagonal + (std::tolower(letter) == to[index - 1] ? 0 : 1);
      diagonal =
          std::exchange(row[index], std::min({replaced, row[index] + 1, row[index - 1] + 1}));
    }
  }
  return row.back();
}

// The parser's own words for these mistakes do not name them.
std::string_view hint_for(std::string_view line) {
  if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
    return " (YAML is indented with spaces, not tabs)";
  }
  if (line.starts_with("```")) return " (remove the Markdown fence)";
  return contains(line, "\xC2\xA0") ? " (there is a non-breaking space here)" : "";
}

// The candidate that is fewest edits away.
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    const bool abbreviates =
        word.size() > 2 && (contains(candidate, word) || contains(word, candidate));
    return 2 * edit_distance(word.substr(0, 100), candidate) / (abbreviates ? 3 : 1);
  });
}

// Takes the node's weight off `budget`, and stops once that is used up, as by a cycle of aliases.
void charge(const YAML::Node& root, int64_t& budget) {
  for (std::vector<YAML::Node> waiting{root}; !waiting.empty() && budget >= 0;) {
    const YAML::Node node = waiting.back();
    waiting.pop_back();
    budget -= std::ssize(node.Scalar()) + static_cast<int64_t>(kBytesOfAnItem * node.size());
    for (const auto& item : node) {
      if (node.IsMap()) waiting.push_back(item.first);
      waiting.push_back(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item));
    }
  }
}

// yaml-cpp never gets past a comma at the start of a document, and makes empty documents there
// until memory runs out. So the text is first parsed with this, which keeps nothing.
class ProgressCheck : public YAML::EventHandler {
 public:
  static void run(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    ProgressCheck check;
    while (parser.HandleNextDocument(check)) {
    }
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "a stray comma or bracket");
  }

  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {}
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/,
                       YAML::anchor_t /*anchor*/, YAML::EmitterStyle::value /*style*/) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

}  // namespace

Value::Value(const Document& document, const YAML::Node& node, std::string path, int line)
    : document_(&document), node_(node), path_(std::move(path)), line_(line) {}

void Value::fail(std::string_view cause) const {
  throw InputError("{}: {}{}{}", document_->place_of(path_, line_), path_,
                   path_.empty() ? "" : ": ", cause);
}

std::vector<std::pair<std::string, Value>> Value::entries() const {
  std::vector<std::pair<std::string, Value>> entries;
  if (is_null()) return entries;
  if (!is_map()) {
    fail(fmt::format("expected keys with values (\"key: value\"), but found {}",
                     is_list() ? "a list" : '"' + node_.Scalar().substr(0, 60) + '"'));
  }
  if (node_.size() > kMostKeys) fail(fmt::format("has more than {} keys", kMostKeys));
  std::set<std::string> seen;
  for (const auto& entry : node_) {
    const std::string& key = entry.first.Scalar();
    const Value value(*document_, entry.second, path_.empty() ? key : path_ + "." + key,
                      entry.first.Mark().line + 1);
    if (!seen.insert(key).second) value.fail("this key is given twice");
    entries.emplace_back(key, value);
  }
  return entries;
}

void Value::expect_keys(std::span<const std::string_view> keys) const {
  for (const auto& [key, value] : entries()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    value.fail(fmt::format("unknown key{}; did you mean \"{}\"? Valid here: {}", hint_for(key),
                           nearest(key, keys), fmt::join(keys, ", ")));
  }
}

std::optional<Value> Value::find(std::string_view key) const {
  for (const auto& [name, value] : entries()) {
    if (name == key) return value;
  }
  return std::nullopt;
}

Value Value::require(std::string_view key) const {
  const std::optional<Value> value = find(key);
  if (!value) fail(fmt::format("the key \"{}\" is missing", key));
  return *value;
}

std::pair<size_t, Value> Value::exactly_one(std::span<const std::string_view> keys) const {
  std::optional<std::pair<size_t, Value>> found;
  for (size_t index = 0; index < keys.size(); ++index) {
    const std::optional<Value> value = find(keys[index]);
    if (!value) continue;
    if (found)
      value->fail(fmt::format("cannot go with \"{}\"; give exactly one", keys[found->first]));
    found.emplace(index, *value);
  }
  if (!found) fail(fmt::format("needs exactly one of {}", fmt::join(keys, ", ")));
  return *found;
}

std::vector<Value> Value::items(size_t most) const {
  if (is_null()) return {};
  if (!is_list()) return {*this};
  if (node_.size() > most) fail(fmt::format("has {} items; the limit is {}", node_.size(), most));
  std::vector<Value> items;
  for (const YAML::Node& item : node_) {
    items.emplace_back(*document_, item,
                       fmt::format("{}{}{}", path_, path_.empty() ? "entry " : ".",
                                   items.size() + (path_.empty() ? 1 : 0)),
                       item.IsNull() ? line_ : item.Mark().line + 1);
  }
  return items;
}

std::string Value::text() const {
  if (is_null()) fail("has no value");
  if (!node_.IsScalar()) {
    fail(
        fmt::format("expected one value, but found {}; quote text that holds \": \" or starts "
                    "with [ or {{",
                    is_map() ? "keys" : "a list"));
  }
  const std::string& text = node_.Scalar();
  if (text.size() > kMostTextBytes) fail("is longer than 64 KiB");
  if (text.find('\0') != std::string::npos) fail("holds a NUL character");
  if (text.starts_with("\u201C") || text.starts_with("\u2018")) {
    fail("starts with a typographic quote; use a plain \" or '");
  }
  return text;
}

std::string Value::nonempty_text() const {
  std::string value = text();
  if (trimmed(value).empty()) fail("is empty");
  return value;
}

std::string Value::regex() const {
  const RE2 regex(nonempty_text(), RE2::Quiet);
  if (!regex.ok()) fail("is no valid regular expression: " + regex.error());
  return regex.pattern();
}

bool Value::flag() const {
  bool value = false;
  if (!YAML::convert<bool>::decode(node_, value)) {
    fail(fmt::format("expected true or false, but found \"{}\"", text()));
  }
  return value;
}

int Value::count(int least) const {
  const int value = parsed(parse_count);
  if (value < least) fail(fmt::format("must be at least {}", least));
  return value;
}

double Value::seconds() const { return parsed(parse_seconds); }
int64_t Value::bytes() const { return parsed(parse_bytes); }

size_t Value::choice(std::span<const std::string_view> words) const {
  const std::string word = boost::algorithm::to_lower_copy(text());
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    fail(fmt::format("\"{}\" is not one of {}; did you mean \"{}\"?", text(),
                     fmt::join(words, ", "), nearest(word, words)));
  }
  return static_cast<size_t>(found - words.begin());
}

Document Document::read(const fs::path& file) {
  return {file.string(), read_input(file, kMostBytes)};
}

Document::Document(std::string name, const std::string& text) : name_(std::move(name)) {
  try {
    ProgressCheck::run(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    const auto has_content = [](const YAML::Node& node) { return !node.IsNull(); };
    const auto first = std::ranges::find_if(documents, has_content);
    if (first == documents.end()) return;
    const auto second = std::find_if(first + 1, documents.end(), has_content);
    if (second != documents.end()) {
      throw InputError("{}:{}: a second YAML document starts here; keep each in a file of its own",
                       name_, second->Mark().line + 1);
    }
    root_ = *first;
    int64_t budget = kMostExpandedBytes;
    charge(root_, budget);
    if (budget < 0) throw InputError("{}: its aliases expand to over the limit of 2 MiB", name_);
  } catch (const YAML::DeepRecursion& error) {
    throw InputError("{}:{}: nested more than {} levels deep", name_, error.mark.line + 1,
                     error.depth() - 1);
  } catch (const YAML::Exception& error) {
    const std::vector<std::string_view> lines = lines_of(text);
    const auto line = static_cast<size_t>(error.mark.line);
    std::string_view hint = line < lines.size() ? hint_for(lines[line]) : "";
    // The parser may notice only on the next line.
    if (hint.empty() && line - 1 < lines.size()) hint = hint_for(lines[line - 1]);
    throw InputError("{}:{}: not valid YAML: {}{}", name_, line + 1, error.msg, hint);
  }
}

void Document::set(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    throw InputError("--set {}: expected KEY=VALUE, such as loop.iterations=50", assignment);
  }
  const std::string path = assignment.substr(0, equals);
  const YAML::Node value = Document("--set " + path, assignment.substr(equals + 1)).root_;
  std::vector<std::string> keys;
  boost::algorithm::split(keys, path, [](char c) { return c == '.'; });
  if (root_.IsNull()) root_ = YAML::Node(YAML::NodeType::Map);
  YAML::Node node = root_;
  for (const std::string& key : keys) {
    if (node.IsScalar()) throw InputError("--set {}: there are no keys at \"{}\"", path, key);
    if (!node.IsSequence()) {
      node.reset(node[key]);
    } else if (key.size() == 1 && static_cast<size_t>(key[0] - '0') < node.size()) {
      node.reset(node[static_cast<size_t>(key[0] - '0')]);
    } else {
      throw InputError("--set {}: that is a list; put an index from 0 to {} before \"{}\"", path,
                       node.size() - 1, key);
    }
  }
  node = value;
  set_paths_.push_back(path);
}

bool Document::was_set(std::string_view path) const {
  return std::ranges::find(set_paths_, path) != set_paths_.end();
}

void Document::remove(const std::string& section, const std::string& key) {
  if (root_[section].IsMap()) root_[section].remove(key);
}

std::string Document::text() const { return YAML::Dump(root_) + "\n"; }

std::string Document::place_of(const std::string& path, int line) const {
  for (const std::string& set : set_paths_) {
    const bool is_inside = (path + ".").starts_with(set + ".");
    if (is_inside || (line == 0 && set.starts_with(path + "."))) return "--set " + set;
  }
  return fmt::format("{}:{}", name_, line);
}

}  // namespace leakloop
