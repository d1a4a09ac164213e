#include "analyzers/hprof/records.h"

#include <fmt/format.h>

namespace leakloop::hprof {

std::string_view name_of(Type type) {
  static constexpr std::array<std::string_view, kTypeCount> kNames{
      "", "", "object", "", "boolean", "char", "float", "double", "byte", "short", "int", "long"};
  return kNames.at(static_cast<size_t>(type));
}

void throw_bad_type(size_t offset, uint8_t code) {
  throw Damage(offset, fmt::format("{} is no valid type of value here", code));
}

uint64_t read_value(Cursor& cursor, Type type) {
  switch (size_of(type, cursor.id_size())) {
    case 1:
      return cursor.u8();
    case 2:
      return cursor.u16();
    case 4:
      return cursor.u32();
    default:
      return cursor.u64();
  }
}

Cursor read_root(Tag tag, Cursor cursor, RootRecord& root) {
  root.tag = tag;
  if (tag != Tag::kRootUnknown && (tag < Tag::kRootJniGlobal || tag > Tag::kRootThread)) {
    throw Damage(cursor.offset() - 1,
                 fmt::format("unknown heap record 0x{:02x}", static_cast<unsigned>(tag)));
  }
  root.address = cursor.id();
  switch (tag) {
    case Tag::kRootJniGlobal:
      cursor.id();  // The handle.
      break;
    case Tag::kRootJniLocal:
    case Tag::kRootJavaFrame:
    case Tag::kRootThread:
      root.thread_serial = cursor.u32();
      root.detail = cursor.u32();
      break;
    case Tag::kRootNativeStack:
    case Tag::kRootThreadBlock:
      root.thread_serial = cursor.u32();
      break;
    default:
      break;
  }
  return cursor;
}

Cursor read_class(Cursor cursor, ClassRecord& record) {
  record.address = cursor.id();
  cursor.skip(4);  // The allocation's stack trace.
  record.superclass = cursor.id();
  record.loader = cursor.id();
  record.signers = cursor.id();
  record.protection_domain = cursor.id();
  cursor.skip(2 * cursor.id_size() + 4);  // Two reserved ids, and the instance size.

  for (size_t constants = cursor.u16(); constants > 0; --constants) {
    cursor.skip(2);
    read_value(cursor, read_type(cursor));
  }

  size_t statics = cursor.u16();
  const Cursor first_static = cursor;
  for (; statics > 0; --statics) {
    cursor.id();
    read_value(cursor, read_type(cursor));
  }
  record.statics = first_static.until(cursor);

  const size_t fields = cursor.u16();
  record.fields = cursor.take(fields * (cursor.id_size() + 1));
  return cursor;
}

}  // namespace leakloop::hprof
