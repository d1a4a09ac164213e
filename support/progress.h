#pragma once

#include <functional>
#include <string_view>

namespace leakloop {

// Hears which stage of long work is under way, and how much of that stage is done (0 to 1).
using ProgressListener = std::function<void(std::string_view stage, double done)>;

// For the whole process. Calls never overlap.
void set_progress_listener(ProgressListener listener);

// May be called from any thread.
void report_progress(std::string_view stage, size_t done, size_t total);

}  // namespace leakloop
