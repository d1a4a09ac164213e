#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace leakloop {

namespace fs = std::filesystem;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Owns a memory mapping.
class Mapping {
 public:
  Mapping() = default;
  Mapping(size_t size, int protection, int flags, int descriptor);
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping();

  void* data() const { return data_; }
  size_t size() const { return size_; }
  std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

// A write failed, as on a full disk.
class WriteError : public std::runtime_error {
 public:
  explicit WriteError(const fs::path& path);
};

// Closed on exec; empty on failure, with errno set.
Descriptor try_open(const fs::path& path, int flags, mode_t mode = 0666);

// A file in $TMPDIR that has no name and goes away when closed.
Descriptor open_scratch_file();

Mapping map_for_reading(const Descriptor& file);

// Opens a regular file that the user named, or says what it is instead.
Descriptor open_input(const fs::path& path);

// A file that the user named, without its byte order mark. Larger ones are refused unread.
std::string read_input(const fs::path& path, size_t most_bytes);

// For files that may be gone at any moment, such as those under /proc.
std::optional<std::string> try_read(const fs::path& path);

std::string read_from(const Descriptor& file, size_t offset, size_t most_bytes);
size_t size_of(const Descriptor& file);

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& name);

// After a crash, the file holds either its old content or all of the new.
void replace_file(const fs::path& path, std::string_view content);

// The same for content that is too large to hold: `produce` hands it to `write` in parts.
using PartWriter = std::function<void(std::string_view)>;
void replace_file_in_parts(const fs::path& path,
                           const std::function<void(const PartWriter& write)>& produce);

}  // namespace leakloop
