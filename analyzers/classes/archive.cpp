#include "analyzers/classes/archive.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace leakloop::classes {
namespace {

using Stream = Archive::Stream;

// A jar inside a WAR is no file, so minizip is given functions that read from memory.
unzFile open_in_memory(Stream& source) {
  zlib_filefunc64_def functions{};
  functions.opaque = &source;
  functions.zopen64_file = [](void* opaque, const void*, int) { return opaque; };
  functions.zread_file = [](void*, void* opened, void* buffer, uLong size) -> uLong {
    Stream& stream = *static_cast<Stream*>(opened);
    if (size == 1 && stream.position < stream.bytes.size()) {  // It reads numbers byte by byte.
      *static_cast<char*>(buffer) = stream.bytes[stream.position++];
      return 1;
    }
    const size_t count = stream.bytes.copy(static_cast<char*>(buffer), size, stream.position);
    stream.position += count;
    return count;
  };
  functions.ztell64_file = [](void*, void* opened) -> ZPOS64_T {
    return static_cast<Stream*>(opened)->position;
  };
  // NOLINTNEXTLINE(google-runtime-int): the library's signature.
  functions.zseek64_file = [](void*, void* opened, ZPOS64_T offset, int origin) -> long {
    Stream& stream = *static_cast<Stream*>(opened);
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += stream.position;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += stream.bytes.size();
    if (offset > stream.bytes.size()) return -1;
    stream.position = offset;
    return 0;
  };
  functions.zclose_file = functions.zerror_file = [](void*, void*) { return 0; };
  return unzOpen2_64("", &functions);
}

}  // namespace

Archive::Archive(std::string_view bytes) : stream_{bytes}, zip_(open_in_memory(stream_), unzClose) {
  if (!zip_) throw InputError("it is no zip file");
}

// Listing a jar as large as the Kotlin compiler's takes a noticeable time, so the list is read only
// as far as the wanted entry.
const Archive::Place* Archive::find(const std::string& wanted) {
  if (const auto known = entries_.find(wanted); known != entries_.end()) return &known->second;
  if (is_listed_) return nullptr;
  const unz64_file_pos last{last_listed_.directory_offset, last_listed_.number};
  int status =
      entries_.empty() ? unzGoToFirstFile(zip_.get()) : unzGoToFilePos64(zip_.get(), &last);
  for (std::array<char, 1024> name{}; status == UNZ_OK; status = unzGoToNextFile(zip_.get())) {
    unz_file_info64 info{};
    unz64_file_pos place{};
    if (unzGetCurrentFileInfo64(zip_.get(), &info, name.data(), name.size(), nullptr, 0, nullptr,
                                0) != UNZ_OK ||
        unzGetFilePos64(zip_.get(), &place) != UNZ_OK || info.size_filename >= name.size()) {
      continue;
    }
    last_listed_ = {place.pos_in_zip_directory, place.num_of_file, info.uncompressed_size};
    const auto entry =
        entries_.try_emplace(std::string(name.data(), info.size_filename), last_listed_).first;
    if (entry->first == wanted) return &entry->second;
  }
  is_listed_ = true;
  return nullptr;
}

std::optional<std::string> Archive::read(const std::string& name, size_t most_bytes) {
  const Place* entry = find(name);
  if (entry == nullptr) return std::nullopt;
  const auto [directory_offset, number, size] = *entry;
  constexpr size_t kBestCompression = 1032;  // Of deflate. A larger size is a lie.
  if (size > std::min(most_bytes, kBestCompression * stream_.bytes.size()))
    throw InputError("its entry {} has {}, which is too much", name,
                     format_bytes(static_cast<double>(size)));

  std::string content(size, '\0');
  const unz64_file_pos place{directory_offset, number};
  const bool is_read =
      unzGoToFilePos64(zip_.get(), &place) == UNZ_OK && unzOpenCurrentFile(zip_.get()) == UNZ_OK &&
      std::cmp_equal(unzReadCurrentFile(zip_.get(), content.data(), static_cast<unsigned>(size)),
                     size);
  // Closing checks the entry's checksum.
  if (unzCloseCurrentFile(zip_.get()) != UNZ_OK || !is_read)
    throw InputError("its entry {} is damaged", name);
  return content;
}

}  // namespace leakloop::classes
