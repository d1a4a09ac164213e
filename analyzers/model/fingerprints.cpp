#include "analyzers/model/fingerprints.h"

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace leakloop {

std::string fingerprint_of(std::string_view version, std::string_view text) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~uint64_t{0}, ~uint64_t{0}, true, true> crc64_xz;
  crc64_xz.process_bytes(text.data(), text.size());
  return fmt::format("{}:{:016x}", version, crc64_xz.checksum());
}

std::string fingerprint_v2(Cause cause, std::string_view suspect, std::string_view culprit,
                           std::string_view loader_type) {
  return fingerprint_of(
      "v2", fmt::format("{}\n{}\n{}\n{}", name_of(cause), suspect, culprit, loader_type));
}

}  // namespace leakloop
