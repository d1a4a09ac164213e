#include "harness/loop/edits.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>

#include "analyzers/support/error.h"

namespace leakloop {
namespace {

constexpr size_t kMostBytes = size_t{16} << 20;

std::string content_of(const fs::path& file) {
  const Descriptor input = open_input(file);
  if (size_of(input) > kMostBytes) throw InputError("{}: is over 16 MiB", file.string());
  return read_from(input, 0, kMostBytes);
}

// In place, which keeps the file's owner, mode and links.
void overwrite(const fs::path& file, std::string_view content) {
  const Descriptor output = try_open(file, O_WRONLY | O_CREAT);
  if (!output) throw WriteError(file);
  write_all(output, content, file);
  if (ftruncate(output.get(), std::ssize(content)) != 0 || fsync(output.get()) != 0) {
    throw WriteError(file);
  }
}

}  // namespace

std::string_view usual_edit(const fs::path& file) {
  static const std::map<fs::path, std::string_view> kByExtension{
      {".java", "class LeakloopEdit{n} {}"},  {".groovy", "class LeakloopEdit{n} {}"},
      {".scala", "class LeakloopEdit{n}"},    {".kt", "fun leakloopEdit{n}() = 0"},
      {".kts", "val leakloopEdit{n} = 0"},    {".gradle", "def leakloopEdit{n} = 0"},
      {".properties", "leakloop.edit={n}"},   {".xml", "<!-- leakloop edit {n} -->"},
      {".jsp", "<!-- leakloop edit {n} -->"},
  };
  const auto found = kByExtension.find(file.extension());
  return found == kByExtension.end() ? "" : found->second;
}

void Edits::apply(const fs::path& file, const std::string& append, const std::string& word) {
  if (!originals_.contains(file)) {
    const std::string original = content_of(file);
    const fs::path copy =
        store_ / fmt::format("{}-{}", originals_.size(), file.filename().string());
    fs::create_directories(store_);
    replace_file(copy, original);
    replace_file(copy.string() + ".path", file.string());
    originals_[file] = original;
  }
  overwrite(file, originals_[file] + "\n" + boost::replace_all_copy(append, "{n}", word) + "\n");
}

std::vector<fs::path> Edits::notes() const {
  std::error_code missing;
  std::vector<fs::path> files(fs::directory_iterator(store_, missing), {});
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".path"; });
  return files;
}

std::vector<fs::path> Edits::restore() {
  std::vector<fs::path> restored;
  for (const fs::path& note : notes()) {
    restored.emplace_back(content_of(note));
    overwrite(restored.back(), content_of(fs::path(note).replace_extension()));
    fs::remove(note);  // So that the user's later changes are never undone.
  }
  originals_.clear();
  return restored;
}

}  // namespace leakloop
