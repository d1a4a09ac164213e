#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzers/heap/graph.h"
#include "analyzers/model/result.h"

namespace leakloop::test {

using Id = uint64_t;

// Describes a heap in a few lines, and writes it as HPROF. Classes and fields come into being
// when they are first used.
class HeapBuilder {
 public:
  using References = std::map<std::string, Id>;

  explicit HeapBuilder(size_t id_size = 8, Id first_id = 0x1000, Id id_step = 16);

  // A class of the boot loader, which is a root.
  Id type(const std::string& name, const std::string& superclass = "java.lang.Object");
  Id define(const std::string& name, Id loader, Id superclass = 0);
  void set_superclass(Id type, Id superclass) { classes_.at(type).superclass = superclass; }
  void set_static(Id type, const std::string& field, Id value);

  Id object(Id type, const References& fields = {});
  Id object(const std::string& type_name, const References& fields = {});
  std::vector<Id> objects(const std::string& type_name, size_t count);
  void set(Id object, const std::string& field, Id value);
  void set_int(Id object, const std::string& field, uint32_t value);
  Id array(const std::vector<Id>& elements);
  Id bytes(size_t length);
  Id chars(std::u16string_view text);
  Id string(const std::string& text);
  Id list(const std::vector<Id>& elements);
  Id reference(const std::string& simple_name, Id referent);  // Such as "SoftReference".

  struct Plugin {
    Id loader;
    Id type;
    Id instance;
  };
  // A URLClassLoader with one class, and an instance of it.
  Plugin plugin(bool closed = true, const std::string& jar = "plugin.jar",
                const std::string& class_name = "com.acme.Plugin");

  // Links objects along "Class.field" steps to `end`. The first field is static.
  void chain(const std::vector<std::string>& steps, Id end);

  Id thread(const std::string& name, const References& fields = {}, Id running_class = 0);
  void root(hprof::Tag tag, Id object);  // A stack root belongs to the last thread.

  // With at most this many records in each segment; zero for the unsegmented form of 1.0.1.
  std::string write(size_t records_per_segment = 1000) const;

  // The parts of a file.
  std::string number(uint64_t value, size_t size) const;
  std::string id(Id value) const { return number(value, id_size_); }
  std::string record(uint8_t tag, const std::string& body) const;

 private:
  struct Class {
    std::string name;
    Id superclass = 0;
    Id loader = 0;
    std::map<std::string, hprof::Type> fields;
    References statics;
  };
  struct Instance {
    Id type = 0;
    References values;
  };

  Id next_id();
  void store(Id object, const std::string& field, hprof::Type type, Id value);
  std::string class_record(Id address, const Class& type) const;
  std::string instance_record(Id address, const Instance& instance) const;
  Id symbol(const std::string& text) const;

  size_t id_size_;
  Id next_;
  Id step_;
  uint32_t threads_ = 0;
  std::map<std::string, Id> boot_classes_;
  std::map<Id, Class> classes_;
  std::map<Id, Instance> instances_;
  std::vector<std::string> finished_records_;
  std::string stack_records_;
  mutable std::map<std::string, Id> symbols_;
};

// A heap, read back.
struct LoadedHeap {
  explicit LoadedHeap(std::string file, bool partial = false)
      : bytes(std::move(file)), dump("test.hprof", bytes, partial), graph(dump) {}

  std::string bytes;
  heap::Dump dump;
  heap::Graph graph;
};

Analysis analyze(const HeapBuilder& heap, const std::vector<std::string>& named = {});

}  // namespace leakloop::test
