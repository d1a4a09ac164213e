#include "support/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/error.h"
#include "support/text.h"

namespace leakloop {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Mapping::Mapping(size_t size, int protection, int flags, int descriptor) {
  if (size == 0) return;
  void* data = mmap(nullptr, size, protection, flags, descriptor, 0);
  if (data == MAP_FAILED) {
    throw Error("cannot map {}: {}", format_bytes(static_cast<double>(size)), errno_text());
  }
  data_ = data;
  size_ = size;
}

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

WriteError::WriteError(const fs::path& path)
    : std::runtime_error(fmt::format("cannot write {}: {}", path.string(), errno_text())) {}

Descriptor try_open(const fs::path& path, int flags, mode_t mode) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, mode));
}

Descriptor open_scratch_file() {
  std::string name = fs::temp_directory_path() / "leakloop-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (!file) throw WriteError(name);
  unlink(name.c_str());
  return file;
}

size_t size_of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? static_cast<size_t>(status.st_size) : 0;
}

Mapping map_for_reading(const Descriptor& file) {
  return {size_of(file), PROT_READ, MAP_PRIVATE, file.get()};
}

Descriptor open_input(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  Descriptor file = try_open(path, O_RDONLY | O_NONBLOCK);
  if (!file) throw InputError("{}: {}", path.string(), errno_text());
  if (fs::is_directory(path)) throw InputError("{}: is a folder, not a file", path.string());
  if (!fs::is_regular_file(path)) {
    throw InputError("{}: is a pipe or device; save it to a file first", path.string());
  }
  return file;
}

std::string read_input(const fs::path& path, size_t most_bytes) {
  const Descriptor file = open_input(path);
  const size_t size = size_of(file);
  if (size > most_bytes) {
    throw InputError("{}: is {}, over the limit of {}", path.string(),
                     format_bytes(static_cast<double>(size)),
                     format_bytes(static_cast<double>(most_bytes)));
  }
  std::string text = read_from(file, 0, size);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');  // As on old Macs.
  return text;
}

std::string read_from(const Descriptor& file, size_t offset, size_t most_bytes) {
  std::string text;
  std::array<char, 16384> buffer{};
  while (text.size() < most_bytes) {
    const size_t wanted = std::min(buffer.size(), most_bytes - text.size());
    const ssize_t got =
        pread(file.get(), buffer.data(), wanted, static_cast<off_t>(offset + text.size()));
    if (got <= 0) break;
    text.append(buffer.data(), static_cast<size_t>(got));
  }
  return text;
}

std::optional<std::string> try_read(const fs::path& path) {
  const Descriptor file = try_open(path, O_RDONLY | O_NONBLOCK);
  if (!file) return std::nullopt;
  constexpr size_t kMostBytes = size_t{64} << 20;
  return read_from(file, 0, kMostBytes);
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw WriteError(name);
    bytes.remove_prefix(static_cast<size_t>(written));
  }
}

void replace_file(const fs::path& path, std::string_view content) {
  replace_file_in_parts(path, [&](const PartWriter& write) { write(content); });
}

void replace_file_in_parts(const fs::path& path,
                           const std::function<void(const PartWriter& write)>& produce) {
  const fs::path draft = path.string() + ".new";
  try {
    const Descriptor file = try_open(draft, O_WRONLY | O_CREAT | O_TRUNC);
    if (!file) throw WriteError(path);
    produce([&](std::string_view part) { write_all(file, part, path); });
    if (fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) throw WriteError(path);
  } catch (const std::exception&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace leakloop
