#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "analyzers/heap/class_table.h"
#include "analyzers/hprof/catalog.h"
#include "support/file.h"

namespace leakloop::heap {

// An open heap dump: its bytes, its catalog and its classes, but no graph yet.
class Dump {
 public:
  // With `partial`, a damaged file is read as far as it is whole. Errors name the file.
  static std::unique_ptr<Dump> open(const fs::path& path, bool partial = false);

  // `bytes` must outlive the dump.
  Dump(std::string name, std::string_view bytes, bool partial);
  Dump(const Dump&) = delete;
  Dump& operator=(const Dump&) = delete;

  const std::string& name() const { return name_; }
  const hprof::Catalog& catalog() const { return catalog_; }
  const ClassTable& classes() const { return classes_; }

  // Turns damage that shows only later, among the objects, into the user's error.
  [[noreturn]] void reject(const hprof::Damage& damage) const;

 private:
  std::string name_;
  Mapping mapping_;
  hprof::Catalog catalog_;
  ClassTable classes_;
};

}  // namespace leakloop::heap
