#pragma once

#include <functional>
#include <string_view>
#include <utility>

namespace leakloop {

// Hears which stage of long work is under way, and how much of that stage is done (0 to 1).
using ProgressListener = std::function<void(std::string_view stage, double done)>;

// For the whole process. Calls never overlap.
void set_progress_listener(ProgressListener listener);

// May be called from any thread. `stage` must be a literal.
void report_progress(std::string_view stage, size_t done, size_t total);

// What was reported last.
std::pair<std::string_view, double> latest_progress();

}  // namespace leakloop
