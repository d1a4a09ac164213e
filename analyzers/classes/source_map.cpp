#include "analyzers/classes/source_map.h"

#include <algorithm>
#include <map>
#include <optional>

#include "support/regex.h"
#include "support/text.h"

namespace leakloop::classes {
namespace {

// Kotlin's paths name a class, and a JSP's the file itself. Either way the folder counts.
std::string beside(std::string_view path, std::string_view name) {
  return std::string(path.substr(0, path.rfind('/') + 1)).append(name);
}

int64_t number_or(const std::string& digits, int64_t otherwise) {
  return digits.empty() ? otherwise : std::stoll(digits);
}

// `stratum` is the text after a line "*S NAME": a section of files, and then one of lines.
std::optional<SourceLine> look_up(std::string_view stratum, int line) {
  static const RE2 kFile(R"((\+ )?(\d{1,9}) (.+))");
  static const RE2 kLines(R"((\d{1,9})(?:#(\d{1,9}))?(?:,(\d{1,9}))?:(\d{1,9})(?:,(\d{1,9}))?)");
  std::map<int64_t, std::string> files;
  int64_t file = 0;  // An entry without a file has that of the entry before it.
  while (!stratum.empty() && !stratum.starts_with("*S ")) {
    const std::string_view entry = take_line(stratum);
    std::string has_path, name, id, count, step;
    int64_t number = 0;
    int64_t first_output = 0;
    if (full_match(entry, kFile, &has_path, &number, &name)) {
      files[number] = has_path.empty() ? name : beside(take_line(stratum), name);
    } else if (full_match(entry, kLines, &number, &id, &count, &first_output, &step)) {
      file = number_or(id, file);
      const int64_t index = (line - first_output) / std::max<int64_t>(1, number_or(step, 1));
      if (line >= first_output && index < number_or(count, 1) && files.contains(file))
        return SourceLine{files[file], static_cast<int>(number + index)};
    }
  }
  return std::nullopt;
}

// The first stratum whose heading starts so; empty if there is none.
std::string_view stratum_of(std::string_view map, std::string_view heading) {
  while (!map.empty() && !take_line(map).starts_with(heading)) {
  }
  return map;
}

}  // namespace

SourceLine source_line_of(const ClassFile& file, int line) {
  std::optional<SourceLine> mapped = look_up(stratum_of(file.source_map, "*S "), line);
  if (mapped && mapped->file.starts_with("kotlin/")) {
    if (auto call = look_up(stratum_of(file.source_map, "*S KotlinDebug"), line)) mapped = call;
  }
  if (mapped) return *mapped;
  if (!file.source_file.empty()) return {beside(file.name, file.source_file), line};
  return {std::string(file.name) + ".class", line};
}

}  // namespace leakloop::classes
