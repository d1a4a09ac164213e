#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "analyzers/heap/ids.h"
#include "analyzers/heap/jvm_layout.h"
#include "analyzers/hprof/catalog.h"

namespace leakloop::heap {

enum class Kind : uint8_t { kInstance, kLoader, kObjectArray, kPrimitiveArray, kClassObject };

// How firmly a reference holds. Only the referent of a java.lang.ref.Reference is not strong.
enum class Strength : uint8_t { kStrong, kSoft, kWeak, kFinal, kPhantom };
constexpr size_t kStrengthCount = 5;

constexpr uint32_t kNoSlot = UINT32_MAX;

struct Field {
  std::string_view name;
  hprof::Type type = hprof::Type::kObject;
  uint64_t value = 0;  // Of a static field.
};

// An instance field that holds a reference, which may be inherited.
struct Slot {
  uint32_t offset = 0;  // In the instance's record.
  ClassId declared_by = kNoClass;
  hprof::Address name = 0;
};

// What reading an object's record needs comes first, so that it takes one line of the cache.
struct alignas(64) JavaClass {
  static constexpr hprof::ClassRecord kNoRecord{};

  std::vector<Slot> slots;
  size_t record_bytes = 0;    // Of an instance's fields in the dump.
  uint64_t base_size = 0;     // Of an instance, or of an empty array, before it is aligned.
  uint32_t element_size = 0;  // Of an array's element in the JVM.
  uint32_t alignment = 8;
  Kind kind = Kind::kInstance;  // Of its instances.
  Strength referent_strength = Strength::kStrong;
  bool is_kept_by_loader = true;
  bool has_class_file = true;  // Arrays, lambdas and proxies have none.
  uint32_t referent_slot = kNoSlot;
  ClassId superclass = kNoClass;
  uint32_t static_slot_count = 0;  // Its static fields that hold a reference.

  std::string name;  // As in Java source: "java.lang.String", "int[]".
  size_t name_hash = 0;
  const hprof::ClassRecord* record = &kNoRecord;  // A stand-in has the empty one.
  uint32_t class_object_size = 0;                 // With its static fields.

  uint64_t shallow_size(uint32_t length) const {
    return JvmLayout::rounded_up(base_size + uint64_t{length} * element_size, alignment);
  }
};

// The classes of a dump, with the layout of their instances.
class ClassTable {
 public:
  ClassTable(const hprof::Catalog& catalog, bool partial);

  size_t size() const { return classes_.size(); }
  const JavaClass& operator[](ClassId id) const { return classes_[index_of(id)]; }
  std::span<const JavaClass> all() const { return classes_; }

  // kNoClass if there is none.
  ClassId at_address(hprof::Address address) const;
  ClassId first_named(std::string_view name) const;

  // Throws Damage if the record does not fit its class. It takes a copy, so that the loops that
  // seldom call it can keep their record in registers.
  ClassId of(hprof::ObjectRecord object) const;
  ClassId of_primitive_array(hprof::Type element) const {
    return primitive_arrays_[static_cast<size_t>(element)];
  }

  // Stands in as the class of all class objects.
  ClassId class_objects() const { return class_objects_; }

  bool extends(ClassId id, std::string_view ancestor) const;
  std::vector<Field> statics(ClassId id) const;
  std::vector<Field> declared_fields(ClassId id) const;

 private:
  void give_names(std::span<JavaClass> batch) const;
  void measure_statics(JavaClass& type) const;
  ClassId add_stand_in(std::string name, Kind kind);
  void measure_jvm_layout();
  void lay_out_all();
  void lay_out(ClassId id);
  void make_array(ClassId id, Kind kind, hprof::Type element);
  ClassId misfit(const hprof::ObjectRecord& object) const;

  const hprof::Catalog& catalog_;
  bool partial_;
  LargeVector<JavaClass> classes_;
  LargeMap<hprof::Address, ClassId> by_address_;
  boost::unordered_flat_map<size_t, ClassId> by_name_hash_;
  std::array<ClassId, hprof::kTypeCount> primitive_arrays_{};
  ClassId class_objects_ = kNoClass;
  ClassId unknown_instances_ = kNoClass;
  ClassId unknown_arrays_ = kNoClass;
  JvmLayout layout_;
};

// ClassTable::of for one thread. The classes of a large JVM fill megabytes, so it keeps its recent
// answers in a table that stays in the cache.
class ClassFinder {
 public:
  explicit ClassFinder(const ClassTable& classes) : classes_(classes) {}

  ClassId of(const hprof::ObjectRecord& object) {
    if (object.tag == hprof::Tag::kPrimitiveArray)
      return classes_.of_primitive_array(object.element_type);
    // An instance fits its class only if it has the right size, and an array has any size.
    const size_t size = object.tag == hprof::Tag::kInstance ? object.data.left() : kAnySize;
    Answer& answer = answers_[hprof::scatter(object.class_address) >> (64 - kPlaceBits)];
    if (answer.class_address != object.class_address || answer.size != size) [[unlikely]]
      answer = {object.class_address, size, classes_.of(object)};
    return answer.id;
  }

 private:
  static constexpr unsigned kPlaceBits = 10;
  static constexpr size_t kAnySize = SIZE_MAX;
  static constexpr size_t kUnused = SIZE_MAX - 1;

  struct Answer {
    hprof::Address class_address = 0;
    size_t size = kUnused;
    ClassId id = kNoClass;
  };

  const ClassTable& classes_;
  std::array<Answer, size_t{1} << kPlaceBits> answers_;
};

// "[Ljava/lang/String;" becomes "java.lang.String[]".
std::string source_name(std::string_view jvm_name);

}  // namespace leakloop::heap
