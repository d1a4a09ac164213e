#pragma once

// What leakloop and its own host say to each other. The other side is
// host/leakloop/reload/Host.java.

namespace leakloop::reload {

// The line on the host's standard input that asks for one more generation.
constexpr const char* kRequest = "reload";

// Patterns for the lines of its log.
constexpr const char* kReady = "^leakloop-host: ready";
constexpr const char* kClosed = "^leakloop-host: closed generation";
constexpr const char* kFailed = "^leakloop-host: error: ";

// Files that the host may write into its folder.
constexpr const char* kRefusalFile = "refusal.txt";  // Why it cannot use what it was given.
constexpr const char* kInitializationFile =
    "initialization.txt";  // What it tried without a driver.

}  // namespace leakloop::reload
