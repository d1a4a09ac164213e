#pragma once

// YAML that a person wrote: each error names the file, the line, the key and the cause.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <yaml-cpp/yaml.h>

#include "support/error.h"
#include "support/file.h"

namespace leakloop {

class Document;

class Value {
 public:
  Value(const Document& document, const YAML::Node& node, std::string path, int line);

  bool is_map() const { return node_.IsMap(); }
  bool is_list() const { return node_.IsSequence(); }
  bool is_null() const { return node_.IsNull(); }
  const std::string& path() const { return path_; }

  // Fails unless this is a map with no other keys than these.
  void expect_keys(std::span<const std::string_view> keys) const;

  std::optional<Value> find(std::string_view key) const;
  Value require(std::string_view key) const;
  std::vector<std::pair<std::string, Value>> entries() const;

  // The index of the only one of `keys` that this map has, and its value.
  std::pair<size_t, Value> exactly_one(std::span<const std::string_view> keys) const;

  // The items of a list; anything else counts as a list of one.
  std::vector<Value> items(size_t most) const;

  std::string text() const;
  std::string nonempty_text() const;
  std::string regex() const;
  bool flag() const;
  int count(int least = 0) const;
  double seconds() const;
  int64_t bytes() const;

  // The index of the value among `words`.
  size_t choice(std::span<const std::string_view> words) const;

  [[noreturn]] void fail(std::string_view cause) const;

  // Runs a check or a parser that knows nothing of places, and adds the place to its error.
  template <class Parse>
  auto parsed(Parse parse) const {
    const std::string value = text();
    try {
      return parse(value);
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  const Document* document_;
  YAML::Node node_;
  std::string path_;
  int line_;
};

class Document {
 public:
  static Document read(const fs::path& file);
  Document(std::string name, const std::string& text);

  // Takes "KEY=VALUE", with a dotted key and a YAML value.
  void set(const std::string& assignment);
  bool was_set(std::string_view path) const;
  void remove(const std::string& section, const std::string& key);

  Value root() const { return {*this, root_, "", 1}; }
  std::string text() const;

  // "file.yaml:12", or "--set key".
  std::string place_of(const std::string& path, int line) const;

 private:
  std::string name_;
  YAML::Node root_;
  std::vector<std::string> set_paths_;
};

}  // namespace leakloop
