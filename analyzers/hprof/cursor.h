#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <boost/endian/conversion.hpp>

namespace leakloop::hprof {

// An object's or a string's identity in the file; on HotSpot, its address.
using Address = uint64_t;

// A hash for small tables. Its high bits depend on all bits of the address.
constexpr uint64_t scatter(Address address) { return address * 0x9E3779B97F4A7C15U; }

// The bytes at `offset` are not what the format allows.
class Damage : public std::runtime_error {
 public:
  Damage(size_t offset, const std::string& cause)
      : std::runtime_error("at offset " + std::to_string(offset) + ": " + cause) {}
};

template <class T>
T load_big_endian(const char* bytes) {
  return boost::endian::endian_load<T, sizeof(T), boost::endian::order::big>(
      reinterpret_cast<const unsigned char*>(bytes));
}

inline Address load_address(const char* bytes, size_t id_size) {
  return id_size == 8 ? load_big_endian<uint64_t>(bytes) : load_big_endian<uint32_t>(bytes);
}

// Reads a range of the file front to back, and checks each length before it trusts it.
class Cursor {
 public:
  Cursor() = default;
  Cursor(std::string_view file, size_t id_size)
      : file_(file.data()), end_(file.size()), id_size_(id_size) {}

  size_t offset() const { return offset_; }
  size_t left() const { return end_ - offset_; }
  bool done() const { return offset_ == end_; }
  size_t id_size() const { return id_size_; }

  std::string_view bytes(size_t count) {
    if (count > left()) [[unlikely]]
      overrun(count);
    offset_ += count;
    return {file_ + offset_ - count, count};
  }

  void skip(size_t count) { bytes(count); }
  uint8_t u8() { return number<uint8_t>(); }
  uint16_t u16() { return number<uint16_t>(); }
  uint32_t u32() { return number<uint32_t>(); }
  uint64_t u64() { return number<uint64_t>(); }
  Address id() { return id_size_ == 8 ? u64() : u32(); }

  // Splits off the next `count` bytes.
  Cursor take(size_t count) {
    Cursor part = *this;
    skip(count);
    part.end_ = offset_;
    return part;
  }

  // The part between here and where `later` has got to.
  Cursor until(const Cursor& later) const { return Cursor(*this).take(later.offset_ - offset_); }

  [[gnu::always_inline]] void prefetch(size_t distance) const {
    __builtin_prefetch(file_ + offset_ + (distance < left() ? distance : 0));
  }

 private:
  template <class T>
  T number() {
    skip(sizeof(T));
    return load_big_endian<T>(file_ + offset_ - sizeof(T));
  }

  [[noreturn, gnu::noinline]] static void overrun(size_t offset, size_t count, size_t left) {
    throw Damage(offset, "a record needs " + std::to_string(count) + " more bytes, but only " +
                             std::to_string(left) + " are left");
  }
  [[noreturn]] void overrun(size_t count) const { overrun(offset_, count, left()); }

  const char* file_ = nullptr;
  size_t offset_ = 0;
  size_t end_ = 0;
  size_t id_size_ = 8;
};

}  // namespace leakloop::hprof
