#include "harness/jvm/perf_data.h"

#include <algorithm>
#include <stdexcept>

#include <boost/endian/conversion.hpp>

namespace leakloop {
namespace {

// Above any size or count, and so low that all the counters of a file can be added up.
constexpr int64_t kLargestNumber = int64_t{1} << 42;

class Reader {
 public:
  Reader(std::string_view bytes, bool little_endian) : bytes_(bytes), little_(little_endian) {}

  // Each throws std::out_of_range past the end.
  uint32_t u32(size_t offset) const {
    return little_ ? boost::endian::load_little_u32(at(offset, 4))
                   : boost::endian::load_big_u32(at(offset, 4));
  }
  int64_t i64(size_t offset) const {
    return little_ ? boost::endian::load_little_s64(at(offset, 8))
                   : boost::endian::load_big_s64(at(offset, 8));
  }
  std::string text(size_t offset, size_t most) const {
    const std::string_view field = bytes_.substr(offset, most);
    return std::string(field.substr(0, field.find('\0')));
  }
  Reader part(size_t offset, size_t size) const {
    at(offset, size);
    return {bytes_.substr(offset, size), little_};
  }

 private:
  const unsigned char* at(size_t offset, size_t size) const {
    if (bytes_.substr(offset).size() < size) throw std::out_of_range("hsperfdata");
    return reinterpret_cast<const unsigned char*>(bytes_.data() + offset);
  }

  std::string_view bytes_;
  bool little_;
};

}  // namespace

int64_t PerfData::number(std::string_view name) const {
  const auto found = numbers.find(name);
  return found == numbers.end() ? 0 : found->second;
}

std::string PerfData::text(std::string_view name) const {
  const auto found = texts.find(name);
  return found == texts.end() ? "" : found->second;
}

// The layout is that of PerfDataPrologue and PerfDataEntry in HotSpot's perfMemory.hpp.
PerfData parse_perf_data(std::string_view bytes) {
  constexpr size_t kHeaderBytes = 32;
  if (bytes.size() < kHeaderBytes || !bytes.starts_with("\xCA\xFE\xC0\xC0")) return {};
  const bool is_accessible = bytes[7] != 0;
  if (bytes[5] != 2 || !is_accessible) return {};
  const Reader file(bytes, bytes[4] == 1);
  PerfData data;
  try {
    size_t offset = file.u32(24);
    for (uint32_t left = file.u32(28); left > 0; --left) {
      const Reader entry = file.part(offset, file.u32(offset));
      offset += entry.u32(0);
      const size_t value = entry.u32(16);
      const size_t vector_length = entry.u32(8);
      const std::string name = entry.text(entry.u32(4), value);
      const std::string type = entry.text(12, 1);
      if (type == "J" && vector_length == 0) {
        data.numbers[name] = std::clamp(entry.i64(value), -kLargestNumber, kLargestNumber);
      }
      if (type == "B" && vector_length > 0) data.texts[name] = entry.text(value, vector_length);
    }
  } catch (const std::out_of_range&) {
    return {};
  }
  return data;
}

}  // namespace leakloop
