#include "harness/workload/edits.h"

#include <fcntl.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "support/error.h"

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

// Returns what is left.
std::string take_line_out(const fs::path& file, const std::string& copy) {
  const std::string edited = content_of(file);
  std::string content = boost::erase_last_copy(edited, content_of(copy + ".line"));
  if (content != edited) overwrite(file, content);
  return content;
}

}  // namespace

void Edits::apply(const fs::path& file, const std::string& append, const std::string& word) {
  const fs::path fresh = store_ / fmt::format("{}-{}", copies_.size(), file.filename().string());
  const auto [entry, is_new] = copies_.try_emplace(file, fresh);
  const std::string copy = entry->second;
  if (is_new) {
    fs::create_directories(store_);
    fs::permissions(store_, fs::perms::owner_all);  // The file may be private.
    replace_file(copy, content_of(file));
    replace_file(copy + ".line", "");
    replace_file(copy + ".path", file.string());
  }
  // In this order, the note names the file's extra line at any moment.
  const std::string content = take_line_out(file, copy);
  const std::string line = "\n" + boost::replace_all_copy(append, "{n}", word) + "\n";
  replace_file(copy + ".line", line);
  overwrite(file, content + line);
}

std::string Edits::Restored::describe() const {
  if (!differs) return fmt::format("Restored {}.", file.string());
  return fmt::format(
      "{} has changes that are not leakloop's, and keeps them. Its state before the run is in {}.",
      file.string(), original.string());
}

std::vector<fs::path> Edits::notes() const {
  std::error_code missing;
  std::vector<fs::path> files(fs::directory_iterator(store_, missing), {});
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".path"; });
  return files;
}

std::vector<Edits::Restored> Edits::restore() {
  std::vector<Restored> restored;
  for (const fs::path& note : notes()) {
    const fs::path file = content_of(note);
    const fs::path copy = fs::path(note).replace_extension();
    restored.push_back(
        {file, copy, !fs::exists(file) || take_line_out(file, copy) != content_of(copy)});
    fs::remove(note);
  }
  copies_.clear();
  return restored;
}

}  // namespace leakloop
