#include "analyzers/heap/class_table.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>
#include <utility>

#include <boost/container/small_vector.hpp>
#include <fmt/format.h>

#include "support/parallel.h"
#include "support/text.h"

namespace leakloop::heap {
namespace {

using hprof::Damage;
using hprof::Type;

constexpr size_t kBatchSize = 512;
constexpr size_t kMostDepth = 1000;
constexpr size_t kMostSlots = 50'000'000;

Strength strength_named(std::string_view name, Strength inherited) {
  if (name == "java.lang.ref.SoftReference") return Strength::kSoft;
  if (name == "java.lang.ref.WeakReference") return Strength::kWeak;
  if (name == "java.lang.ref.FinalReference") return Strength::kFinal;
  if (name == "java.lang.ref.PhantomReference") return Strength::kPhantom;
  return inherited;
}

// A loader does not keep its hidden classes, lambdas aside, unless they were defined as strong.
// A dump does not say which were.
void classify(JavaClass& type) {
  const std::string_view name = type.name;
  const std::string_view nested = name.substr(std::min(name.find('$'), name.size()));
  const bool is_lambda = contains(nested, "$$Lambda");
  type.is_kept_by_loader = is_lambda || !contains(name, "+0x");
  type.has_class_file = !is_lambda && !name.ends_with("[]") && !contains(nested, "$Proxy");
}

}  // namespace

std::string source_name(std::string_view jvm_name) {
  const size_t dimensions = std::min(jvm_name.find_first_not_of('['), jvm_name.size());
  std::string_view element = jvm_name.substr(dimensions);
  if (dimensions > 0 && element.starts_with('L') && element.ends_with(';')) {
    element = element.substr(1, element.size() - 2);
  } else if (dimensions > 0 && element.size() == 1) {
    const size_t code = std::string_view("ZCFDBSIJ").find(element.front());
    if (code != std::string_view::npos) element = name_of(static_cast<Type>(code + 4));
  }
  std::string name(element);
  for (size_t slash = 0; (slash = name.find('/', slash)) != std::string::npos;) name[slash] = '.';
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

ClassTable::ClassTable(const hprof::Catalog& catalog, bool partial)
    : catalog_(catalog), partial_(partial) {
  const auto recorded = static_cast<size_t>(catalog.counts.classes);
  classes_.reserve(recorded + 2 * hprof::kTypeCount);
  by_address_.reserve(recorded);
  for (const hprof::ClassRecord& record : catalog.classes | std::views::join) {
    // Old versions of HotSpot write array classes twice.
    if (!by_address_.emplace(record.address, ClassId(classes_.size())).second) continue;
    classes_.emplace_back().record = &record;
  }
  parallel_for_pieces(classes_.size(), kBatchSize, [&](size_t, size_t begin, size_t end) {
    give_names(std::span(classes_).subspan(begin, end - begin));
  });
  for (uint32_t index = 0; index < classes_.size(); ++index)
    by_name_hash_.try_emplace(classes_[index].name_hash, ClassId{index});
  measure_jvm_layout();
  side_by_side([&] { lay_out_all(); },
               [&] {
                 for (JavaClass& type : classes_) measure_statics(type);
               });

  for (auto code = static_cast<size_t>(Type::kBoolean); code < hprof::kTypeCount; ++code) {
    const std::string name = fmt::format("{}[]", name_of(static_cast<Type>(code)));
    ClassId id = first_named(name);
    if (id == kNoClass) id = add_stand_in(name, Kind::kPrimitiveArray);
    make_array(id, Kind::kPrimitiveArray, static_cast<Type>(code));
    primitive_arrays_.at(code) = id;
  }
  class_objects_ = add_stand_in("java.lang.Class", Kind::kClassObject);
  unknown_instances_ = add_stand_in("?", Kind::kInstance);
  unknown_arrays_ = add_stand_in("?[]", Kind::kObjectArray);
  make_array(unknown_arrays_, Kind::kObjectArray, Type::kObject);
  for (JavaClass& type : classes_) type.alignment = layout_.alignment;
}

// A name is three look-ups away, and each misses the cache. Each is therefore made for the whole
// batch before the next, so that the misses overlap.
void ClassTable::give_names(std::span<JavaClass> batch) const {
  std::array<const hprof::Address*, kBatchSize> ids{};
  std::array<std::optional<std::string_view>, kBatchSize> texts{};
  for (size_t index = 0; index < batch.size(); ++index) {
    const auto id = catalog_.class_names.find(batch[index].record->address);
    if (id != catalog_.class_names.end()) ids[index] = &id->second;
  }
  for (size_t index = 0; index < batch.size(); ++index) {
    if (ids[index] != nullptr) texts[index] = catalog_.strings.find(*ids[index]);
  }
  for (const std::optional<std::string_view>& text : texts) {
    if (text) __builtin_prefetch(text->data() + text->size());
  }
  for (JavaClass& type : batch) type.superclass = at_address(type.record->superclass);
  for (size_t index = 0; index < batch.size(); ++index) {
    JavaClass& type = batch[index];
    if (!texts[index] && !partial_) throw Damage(type.record->offset, "a class has no name");
    type.name = source_name(texts[index].value_or("?"));
    type.name_hash = std::hash<std::string_view>()(type.name);
    classify(type);
  }
}

ClassId ClassTable::add_stand_in(std::string name, Kind kind) {
  classes_.push_back({.base_size = layout_.header_size, .kind = kind, .name = std::move(name)});
  return ClassId(classes_.size() - 1);
}

void ClassTable::make_array(ClassId id, Kind kind, Type element) {
  JavaClass& type = classes_[index_of(id)];
  type.kind = kind;
  type.element_size = layout_.size_of(element);
  type.base_size = layout_.start_of_elements(type.element_size);
}

// Unsafe's constants tell the sizes of references and headers, and the addresses their alignment.
void ClassTable::measure_jvm_layout() {
  if (catalog_.id_size == 4) layout_ = {.header_size = 8, .array_header_size = 12};
  for (const std::string_view name : {"sun.misc.Unsafe", "jdk.internal.misc.Unsafe"}) {
    const ClassId unsafe = first_named(name);
    if (unsafe == kNoClass) continue;
    for (const Field& field : statics(unsafe)) {
      if (field.name == "ARRAY_OBJECT_INDEX_SCALE" && field.value == 8) layout_.reference_size = 8;
      if (field.name == "ARRAY_BYTE_BASE_OFFSET" && field.value >= 12 && field.value <= 24) {
        layout_.array_header_size = field.value;
        layout_.header_size = std::min<size_t>(field.value - 4, 16);
        constexpr int kMostAlignmentBits = 8;
        layout_.alignment =
            size_t{1} << std::clamp(std::countr_zero(catalog_.address_bits), 3, kMostAlignmentBits);
      }
    }
  }
  // The field `classData` came with JDK 15, as did the new layout.
  if (const ClassId type = first_named("java.lang.Class"); type != kNoClass)
    layout_.fills_gaps = std::ranges::count(declared_fields(type), "classData", &Field::name) > 0;
}

// Lays out each class after its superclass.
void ClassTable::lay_out_all() {
  std::vector<size_t> depths(classes_.size());  // Zero until the class is laid out.
  std::vector<ClassId> waiting;
  size_t slots = 0;
  for (size_t index = 0; index < classes_.size(); ++index) {
    const size_t offset = classes_[index].record->offset;
    auto ancestor = ClassId(index);
    while (ancestor != kNoClass && depths[index_of(ancestor)] == 0 &&
           waiting.size() <= kMostDepth) {
      waiting.push_back(ancestor);
      ancestor = (*this)[ancestor].superclass;
    }
    size_t depth = ancestor == kNoClass ? 0 : depths[index_of(ancestor)];
    if (depth + waiting.size() > kMostDepth) {
      throw Damage(offset, fmt::format("the superclasses of {} form a cycle, or number over {}",
                                       classes_[index].name, kMostDepth));
    }
    for (; !waiting.empty(); waiting.pop_back()) {
      lay_out(waiting.back());
      depths[index_of(waiting.back())] = ++depth;
      slots += (*this)[waiting.back()].slots.size();
      if (slots > kMostSlots) throw Damage(offset, "the classes have over 50 million fields");
    }
  }
}

void ClassTable::lay_out(ClassId id) {
  JavaClass& type = classes_[index_of(id)];
  if (type.name.ends_with("[]")) {
    make_array(id, Kind::kObjectArray, Type::kObject);
    return;
  }
  const bool is_reference = type.name == "java.lang.ref.Reference";
  boost::container::small_vector<Type, 32> field_types;
  boost::container::small_vector<Slot, 32> own_slots;  // So that `slots` is allocated only once.
  for (hprof::Cursor fields = type.record->fields; !fields.done();) {
    const hprof::Address name = fields.id();
    const Type field_type = read_type(fields);
    // The collector threads its own work lists through this field. They keep nothing alive.
    const bool is_collectors_own = is_reference && catalog_.name(name) == "discovered";
    if (field_type == Type::kObject && !is_collectors_own) {
      if (is_reference && catalog_.name(name) == "referent") {
        type.referent_slot = own_slots.size();
        type.referent_strength = Strength::kWeak;
      }
      own_slots.push_back({static_cast<uint32_t>(type.record_bytes), id, name});
    }
    type.record_bytes += hprof::size_of(field_type, catalog_.id_size);
    field_types.push_back(field_type);
  }
  const bool has_base = type.superclass != kNoClass && (*this)[type.superclass].element_size == 0;
  type.base_size =
      layout_.end_of_fields(has_base ? (*this)[type.superclass].base_size : layout_.header_size,
                            {field_types.data(), field_types.size()});
  if (type.name == "java.lang.ClassLoader") type.kind = Kind::kLoader;

  // A record holds the class's own fields first, then those of its superclass.
  static const JavaClass kNoBase;
  const JavaClass& base = type.superclass == kNoClass ? kNoBase : (*this)[type.superclass];
  type.slots.reserve(own_slots.size() + base.slots.size());
  type.slots.assign(own_slots.begin(), own_slots.end());
  if (base.kind == Kind::kLoader) type.kind = Kind::kLoader;
  if (base.referent_slot != kNoSlot) {
    type.referent_slot = type.slots.size() + base.referent_slot;
    type.referent_strength = strength_named(type.name, base.referent_strength);
  }
  for (Slot slot : base.slots) {
    slot.offset += type.record_bytes;
    type.slots.push_back(slot);
  }
  type.record_bytes += base.record_bytes;
}

ClassId ClassTable::of(hprof::ObjectRecord object) const {
  if (object.tag == hprof::Tag::kPrimitiveArray) return of_primitive_array(object.element_type);
  const ClassId id = at_address(object.class_address);
  if (id == kNoClass) return misfit(object);
  const JavaClass& type = (*this)[id];
  const bool fits = object.tag == hprof::Tag::kObjectArray
                        ? type.kind == Kind::kObjectArray
                        : type.kind <= Kind::kLoader && type.record_bytes == object.data.left();
  return fits ? id : misfit(object);
}

ClassId ClassTable::misfit(const hprof::ObjectRecord& object) const {
  const bool is_array = object.tag == hprof::Tag::kObjectArray;
  const ClassId id = at_address(object.class_address);
  // An array can be read without its class, and JDK 5 names the element's class instead.
  if (is_array) return unknown_arrays_;
  if (partial_) return unknown_instances_;
  if (id == kNoClass) throw Damage(object.offset, "an object's class is not in the dump");
  throw Damage(object.offset,
               fmt::format("an instance of {} has {} bytes instead of {}", (*this)[id].name,
                           object.data.left(), (*this)[id].record_bytes));
}

ClassId ClassTable::at_address(hprof::Address address) const {
  const auto found = by_address_.find(address);
  return found == by_address_.end() ? kNoClass : found->second;
}

ClassId ClassTable::first_named(std::string_view name) const {
  const auto found = by_name_hash_.find(std::hash<std::string_view>()(name));
  return found != by_name_hash_.end() && (*this)[found->second].name == name ? found->second
                                                                             : kNoClass;
}

void ClassTable::measure_statics(JavaClass& type) const {
  constexpr uint64_t kTypicalMirrorBytes = 96;
  uint64_t size = kTypicalMirrorBytes;
  for (hprof::Cursor cursor = type.record->statics; !cursor.done();) {
    cursor.id();
    const Type field_type = read_type(cursor);
    cursor.skip(hprof::size_of(field_type, catalog_.id_size));
    size += layout_.size_of(field_type);
    type.static_slot_count += field_type == Type::kObject ? 1 : 0;
  }
  type.class_object_size = static_cast<uint32_t>(layout_.aligned(size));
}

bool ClassTable::extends(ClassId id, std::string_view ancestor) const {
  while (id != kNoClass && (*this)[id].name != ancestor) id = (*this)[id].superclass;
  return id != kNoClass;
}

std::vector<Field> ClassTable::statics(ClassId id) const {
  std::vector<Field> fields;
  for (hprof::Cursor cursor = (*this)[id].record->statics; !cursor.done();) {
    Field field{.name = catalog_.name(cursor.id()), .type = read_type(cursor)};
    field.value = read_value(cursor, field.type);
    fields.push_back(field);
  }
  return fields;
}

std::vector<Field> ClassTable::declared_fields(ClassId id) const {
  std::vector<Field> fields;
  for (hprof::Cursor cursor = (*this)[id].record->fields; !cursor.done();) {
    fields.push_back({.name = catalog_.name(cursor.id()), .type = read_type(cursor)});
  }
  return fields;
}

}  // namespace leakloop::heap
