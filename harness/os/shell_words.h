#pragma once

// Just enough of the shell's grammar to see which programs a command starts.

#include <string_view>
#include <vector>

namespace leakloop {

// The words of one simple command, which point into the text and keep their quotes.
using Words = std::vector<std::string_view>;

// It stops at what it cannot follow: a here-document, or a quote that never ends.
std::vector<Words> simple_commands(std::string_view text);

// The word that names the program, after any assignments and keywords; or the end.
Words::const_iterator program_of(const Words& words);

}  // namespace leakloop
