#pragma once

#include <string>

#include "analyzers/classes/class_file.h"

namespace leakloop::classes {

struct SourceLine {
  std::string file;  // With the folders of its package: "com/acme/Shop.java".
  int line = 0;
};

// Where a line of a class file was written. Kotlin gives the code of an inline function line
// numbers beyond the file's end, and a JSP's class has those of generated Java. Both say so in a
// source map (JSR 45). For a function of Kotlin's own library, this is the line that calls it.
SourceLine source_line_of(const ClassFile& file, int line);

}  // namespace leakloop::classes
