#include "harness/reload/class_path_options.h"

#include <minizip/zip.h>

#include <cctype>

#include <fmt/format.h>

#include "harness/reload/jars.h"
#include "support/regex.h"
#include "support/text.h"

namespace leakloop::reload {
namespace {

// A URL stands for a folder only if it ends with a slash.
std::string file_url_of(const fs::path& path) {
  std::string url = "file:";
  for (const unsigned char byte :
       fs::absolute(fs::is_directory(path) ? path / "" : path).string()) {
    const bool is_plain = std::isalnum(byte) != 0 || byte == '/' || byte == '.' || byte == '-';
    url += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return url;
}

// A manifest's lines are short, and one that starts with a space goes on with the line before.
std::string manifest_naming(std::span<const fs::path> paths) {
  constexpr size_t kLineBytes = 70;
  std::string header = "Class-Path:";
  for (const fs::path& path : paths) header += " " + file_url_of(path);
  std::string manifest = "Manifest-Version: 1.0\n";
  for (size_t start = 0; start < header.size(); start += kLineBytes)
    manifest += fmt::format("{}{}\n", start == 0 ? "" : " ", header.substr(start, kLineBytes));
  return manifest;
}

void write_jar(const fs::path& jar, const std::string& manifest) {
  zipFile zip = zipOpen(jar.c_str(), APPEND_STATUS_CREATE);
  if (zip == nullptr) throw WriteError(jar);
  const bool is_written =
      zipOpenNewFileInZip(zip, "META-INF/MANIFEST.MF", nullptr, nullptr, 0, nullptr, 0, nullptr,
                          Z_DEFLATED, Z_DEFAULT_COMPRESSION) == ZIP_OK &&
      zipWriteInFileInZip(zip, manifest.data(), static_cast<unsigned>(manifest.size())) == ZIP_OK;
  if (zipClose(zip, nullptr) != ZIP_OK || !is_written) throw WriteError(jar);
}

}  // namespace

std::string class_path_for_javac(std::span<const fs::path> paths, const fs::path& options) {
  static const RE2 kNeedsEscape(R"(["\\])", RE2::Latin1);
  std::string class_path = class_path_of(paths);
  RE2::GlobalReplace(&class_path, kNeedsEscape, R"(\\\0)");
  replace_file(options, fmt::format("-cp \"{}\"\n", class_path));
  return "@" + options.string();
}

std::string class_path_for_java(std::span<const fs::path> paths, const fs::path& jar) {
  // Some libraries scan the property java.class.path, so the paths are named there if they fit.
  constexpr size_t kMostBytes = size_t{96} << 10;
  std::string class_path = class_path_of(paths);
  if (shell_quoted(class_path).size() <= kMostBytes) return class_path;
  write_jar(jar, manifest_naming(paths));
  return jar.string();
}

}  // namespace leakloop::reload
