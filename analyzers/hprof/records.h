#pragma once

// The records inside a heap dump segment.

#include <array>
#include <cstdint>
#include <string_view>

#include "analyzers/hprof/cursor.h"

namespace leakloop::hprof {

enum class Tag : uint8_t {
  kRootJniGlobal = 0x01,
  kRootJniLocal = 0x02,
  kRootJavaFrame = 0x03,
  kRootNativeStack = 0x04,
  kRootStickyClass = 0x05,
  kRootThreadBlock = 0x06,
  kRootMonitor = 0x07,
  kRootThread = 0x08,
  kClass = 0x20,
  kInstance = 0x21,
  kObjectArray = 0x22,
  kPrimitiveArray = 0x23,
  kRootUnknown = 0xFF,
};

enum class Type : uint8_t {
  kObject = 2,
  kBoolean = 4,
  kChar,
  kFloat,
  kDouble,
  kByte,
  kShort,
  kInt,
  kLong,
};

constexpr size_t kTypeCount = 12;

std::string_view name_of(Type type);

inline size_t size_of(Type type, size_t id_size) {
  static constexpr std::array<uint8_t, kTypeCount> kSizes{0, 0, 0, 0, 1, 2, 4, 8, 1, 2, 4, 8};
  return type == Type::kObject ? id_size : kSizes[static_cast<size_t>(type)];
}

[[noreturn]] void throw_bad_type(size_t offset, uint8_t code);

inline Type read_type(Cursor& cursor) {
  const uint8_t code = cursor.u8();
  if (code >= kTypeCount || (code < 4 && code != 2)) [[unlikely]] {
    throw_bad_type(cursor.offset() - 1, code);
  }
  return static_cast<Type>(code);
}

// The raw bits of a field or an array element.
uint64_t read_value(Cursor& cursor, Type type);

inline int64_t signed_value(Type type, uint64_t bits) {
  const size_t unused_bits = 64 - 8 * size_of(type, sizeof bits);
  return static_cast<int64_t>(bits << unused_bits) >> unused_bits;
}

// An instance or an array.
struct ObjectRecord {
  size_t offset = 0;
  Tag tag = Tag::kInstance;
  Type element_type = Type::kObject;
  uint32_t length = 0;  // Elements of an array.
  Address address = 0;
  Address class_address = 0;  // Zero for a primitive array.
  Cursor data;
};

struct RootRecord {
  Tag tag = Tag::kRootUnknown;
  Address address = 0;
  uint32_t thread_serial = 0;
  uint32_t detail = 0;  // A local's frame number; a thread's stack trace serial.
};

struct ClassRecord {
  size_t offset = 0;
  Address address = 0;
  Address superclass = 0;
  Address loader = 0;
  Address signers = 0;
  Address protection_domain = 0;
  Cursor statics;  // Each is a name, a type and a value.
  Cursor fields;   // Each is a name and a type.
};

// Each returns the cursor that stands after the record.
Cursor read_root(Tag tag, Cursor cursor, RootRecord& root);
Cursor read_class(Cursor cursor, ClassRecord& record);

// Reads one record and hands it to the handler for its kind.
template <class OnObject, class OnClass, class OnRoot>
[[gnu::always_inline]] inline void read_record(Cursor& cursor, OnObject&& on_object,
                                               OnClass&& on_class, OnRoot&& on_root) {
  // Hardware prefetching stops at each page boundary.
  constexpr size_t kLookAhead = 1024;
  cursor.prefetch(kLookAhead);
  ObjectRecord object{.offset = cursor.offset(), .tag = static_cast<Tag>(cursor.u8())};
  if (object.tag == Tag::kClass) [[unlikely]] {
    ClassRecord record{.offset = object.offset};
    cursor = read_class(cursor, record);
    on_class(record);
    return;
  }
  if (object.tag < Tag::kInstance || object.tag > Tag::kPrimitiveArray) [[unlikely]] {
    RootRecord root;
    cursor = read_root(object.tag, cursor, root);
    on_root(root);
    return;
  }
  // Each header is checked once as a whole. It starts with the id and the allocation's stack trace.
  const size_t id_size = cursor.id_size();
  const bool is_primitive = object.tag == Tag::kPrimitiveArray;
  const char* header = cursor.bytes(id_size + 8 + (is_primitive ? 0 : id_size)).data();
  const char* rest = header + id_size + 4;
  object.address = load_address(header, id_size);
  if (object.tag == Tag::kInstance) {
    object.class_address = load_address(rest, id_size);
    object.data = cursor.take(load_big_endian<uint32_t>(rest + id_size));
  } else {
    object.length = load_big_endian<uint32_t>(rest);
    if (is_primitive) {
      object.element_type = read_type(cursor);
      if (object.element_type == Type::kObject) throw_bad_type(cursor.offset() - 1, 2);
    } else {
      object.class_address = load_address(rest + 4, id_size);
    }
    object.data = cursor.take(object.length * size_of(object.element_type, id_size));
  }
  on_object(object);
}

template <class OnObject>
[[gnu::always_inline]] inline void for_each_object(Cursor cursor, OnObject&& on_object) {
  while (!cursor.done()) {
    read_record(cursor, on_object, [](const ClassRecord&) {}, [](const RootRecord&) {});
  }
}

}  // namespace leakloop::hprof
