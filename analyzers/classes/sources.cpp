#include "analyzers/classes/sources.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <tuple>

#include <boost/algorithm/string/replace.hpp>

#include "support/error.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::classes {
namespace {

// The working directory may be someone's home. The nearest folders are listed first.
constexpr size_t kMostEntries = 200'000;
constexpr size_t kMostSourceBytes = size_t{16} << 20;
constexpr size_t kMostLineLength = 200;

bool is_source(const fs::path& file) {
  constexpr std::array kExtensions{".java", ".kt", ".kts", ".scala", ".groovy", ".gradle", ".jsp"};
  return std::ranges::count(kExtensions, file.extension().string()) > 0;
}

// Only Java has to keep a file in the folder of its package, so the file itself is asked. Nothing
// but comments and annotations can come before that, and Scala may give it in several clauses.
bool declares_package(const std::string& text, const fs::path& folder) {
  static const RE2 kPackage(
      R"((?:[\s;{]|#!.*|//.*|/\*(?:[^*]|\*+[^*/])*\*+/|@[\w.:]+(?:\s*\([^)]*\))?)*)"
      R"((?:package\s+([\w.`]+))?)",
      RE2::Latin1);
  std::string declared;
  re2::StringPiece rest = as_piece(text);
  for (std::string part; RE2::Consume(&rest, kPackage, &part) && !part.empty() && part != "object";)
    declared += (declared.empty() ? "" : "/") + part;
  std::erase(declared, '`');
  std::ranges::replace(declared, '.', '/');
  return declared == folder.string();
}

// The compilers also take a lone carriage return for the end of a line.
std::optional<std::string> line_of(std::string text, int number) {
  boost::algorithm::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  const std::vector<std::string_view> lines = lines_of(text);
  if (number < 1 || std::cmp_greater(number, lines.size())) return std::nullopt;
  std::string line(trimmed(lines[static_cast<size_t>(number) - 1]).substr(0, kMostLineLength));
  std::ranges::replace(line, '\t', ' ');
  return printable(line);
}

// Empty if the file cannot be read.
std::string text_of(const fs::path& file) {
  try {
    return read_input(file, kMostSourceBytes);
  } catch (const InputError&) {
    return "";
  }
}

// Of two copies, the one that a build has made is not the one to edit. These are the folders of
// Gradle, Maven, IntelliJ and Eclipse, and the one in which leakloop compiles a driver.
auto output_folders_in(const fs::path& file) {
  constexpr std::array kOutputs{"build", "target", "out", "bin", "leakloop-host"};
  return std::ranges::count_if(
      file, [&](const fs::path& part) { return std::ranges::count(kOutputs, part.string()) > 0; });
}

auto remoteness(const fs::path& file) {
  return std::tuple(output_folders_in(file), std::distance(file.begin(), file.end()), file);
}

// Several modules or build variants may each have a class of one name. The place to which a class
// was compiled has the names of its own, as shop/build/classes/debug does for shop/src/debug.
auto folders_shared(const fs::path& file, const fs::path& origin) {
  return std::ranges::count_if(fs::absolute(file).parent_path(), [&](const fs::path& folder) {
    return std::ranges::find(origin, folder) != origin.end();
  });
}

}  // namespace

void Sources::list_files() {
  is_listed_ = true;
  size_t seen = 0;
  std::set<fs::path> listed;  // A link may lead to a folder above it.
  for (std::deque waiting(folders_.begin(), folders_.end()); !waiting.empty();
       waiting.pop_front()) {
    std::error_code unreadable;
    if (!listed.insert(fs::canonical(waiting.front(), unreadable)).second) continue;
    for (fs::directory_iterator entry(waiting.front(), unreadable), end; entry != end;
         entry.increment(unreadable)) {
      if (++seen > kMostEntries) return;
      const std::string name = entry->path().filename();
      if (is_source(name) || name.ends_with(".jar")) {
        by_name_.emplace(name, entry->path());
      } else if (!name.starts_with('.') && name != "node_modules" &&
                 entry->is_directory(unreadable)) {
        waiting.push_back(entry->path());
      }
    }
  }
}

std::vector<fs::path> Sources::files_named(const fs::path& name) {
  if (!is_listed_) list_files();
  std::vector<fs::path> files;
  for (auto [each, end] = by_name_.equal_range(name); each != end; ++each)
    files.push_back(each->second);
  std::ranges::sort(files, {}, remoteness);
  return files;
}

std::vector<fs::path> Sources::jars() {
  if (!is_listed_) list_files();
  std::vector<fs::path> files;
  for (const auto& [name, file] : by_name_) {
    if (name.ends_with(".jar")) files.push_back(file);
  }
  std::ranges::sort(files, {}, remoteness);
  return files;
}

void Sources::complete(Site& site, const fs::path& origin) {
  const fs::path wanted = site.file;
  std::vector<fs::path> files = files_named(wanted.filename());
  // A copy that lies with the classes, as that of a driver does, tells which file was compiled.
  const std::string copy = origin.empty() ? "" : text_of(origin / wanted.filename());
  std::set<fs::path> originals;
  for (const fs::path& file : files) {
    if (!copy.empty() && text_of(file) == copy) originals.insert(file);
  }
  std::ranges::stable_sort(files, {}, [&](const fs::path& file) {
    const bool is_original = originals.contains(file);
    return std::tuple(output_folders_in(file), !is_original,
                      is_original ? 0 : -folders_shared(file, origin));
  });
  for (const fs::path& file : files) {
    std::string text = text_of(file);
    if (text.empty()) continue;
    const bool is_page = wanted.extension() == ".jsp" && file.string().ends_with(site.file);
    if (!is_page && !declares_package(text, wanted.parent_path())) continue;
    const fs::path whole = fs::weakly_canonical(file);
    const fs::path relative = whole.lexically_relative(fs::current_path());
    site.path = (relative.empty() || *relative.begin() == ".." ? whole : relative).string();
    site.text = line_of(std::move(text), site.line);
    return;
  }
}

}  // namespace leakloop::classes
