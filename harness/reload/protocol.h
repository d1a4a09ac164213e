#pragma once

// What leakloop and its own host say to each other. The other side is
// host/leakloop/reload/Host.java.

namespace leakloop::reload {

// The line on the host's standard input that asks for one more iteration.
constexpr const char* kRequest = "iterate";

// Patterns for the lines of its log.
constexpr const char* kReady = "^leakloop-host: ready";
constexpr const char* kFinished = "^leakloop-host: finished iteration";
constexpr const char* kFailed = "^leakloop-host: error: ";

// leakloop writes this one into the host's folder, to have its worker allocate some megabytes.
constexpr const char* kStirFile = "stir";

// Files that the host may write into its folder.
constexpr const char* kRefusalFile = "refusal.txt";  // Why it cannot use what it was given.
constexpr const char* kInitializationFile =
    "initialization.txt";                        // What it tried without a driver.
constexpr const char* kCallsFile = "calls.txt";  // How many calls it picked for an iteration.

}  // namespace leakloop::reload
