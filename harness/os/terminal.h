#pragma once

#include <string>

namespace leakloop {

// Whether to use colour and cursor movement there.
bool is_capable_terminal(int descriptor);

// The one line on standard error that is redrawn.
void draw_progress_line(const std::string& line);
void clear_progress_line();

// Draws a bar for the analyzer's long stages, if standard error is a terminal.
void show_analysis_progress();

}  // namespace leakloop
