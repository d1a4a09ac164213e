#pragma once

// Hands a class path of any length to the JDK's programs. Linux limits a command for `sh -c` to
// 128 KiB, so a long one must travel in a file.

#include <span>
#include <string>

#include "support/file.h"

namespace leakloop::reload {

// Writes the file `options`, and returns the word that makes javac read it.
std::string class_path_for_javac(std::span<const fs::path> paths, const fs::path& options);

// Returns the value for java's -cp. Java 8 reads no file of options, so if the paths are too long,
// the value is `jar`, which this writes with a manifest that names them.
std::string class_path_for_java(std::span<const fs::path> paths, const fs::path& jar);

}  // namespace leakloop::reload
