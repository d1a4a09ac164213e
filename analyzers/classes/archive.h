#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <boost/unordered/unordered_flat_map.hpp>

namespace leakloop::classes {

// A jar, a WAR or any other zip file.
class Archive {
 public:
  // `bytes` must outlive the archive. Throws InputError if they are no zip file.
  explicit Archive(std::string_view bytes);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() = default;

  // Nothing if there is no such entry. Throws InputError if it is damaged or too large.
  std::optional<std::string> read(const std::string& name, size_t most_bytes);

  // What the zip library reads from.
  struct Stream {
    std::string_view bytes;
    size_t position = 0;
  };

 private:
  struct Place {
    uint64_t directory_offset = 0;
    uint64_t number = 0;
    uint64_t size = 0;
  };

  const Place* find(const std::string& wanted);

  Stream stream_;
  std::unique_ptr<void, int (*)(void*)> zip_;
  boost::unordered_flat_map<std::string, Place> entries_;  // Those that are listed so far.
  Place last_listed_;
  bool is_listed_ = false;
};

}  // namespace leakloop::classes
