#pragma once

// A launched target reads its standard input from a named pipe. Unlike a nameless one, it outlives
// leakloop, so that a resumed run can go on typing.

#include <string_view>

#include "support/file.h"

namespace leakloop {

// Replaces any earlier one, with what that still holds. Throws WriteError.
void make_input_pipe(const fs::path& path);

// Never waits. Returns false if the pipe is full, because nothing reads it.
bool send_line(const fs::path& pipe, std::string_view line);

}  // namespace leakloop
