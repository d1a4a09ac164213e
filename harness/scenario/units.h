#pragma once

// Quantities as people type them. Each function throws an InputError that says what it expects.

#include <cstdint>
#include <string_view>

namespace leakloop {

// "90s", "1.5h", "1h 30m", "500 ms", "2 minutes". A bare number is seconds.
double parse_seconds(std::string_view text);

// "256m", "256 MiB", "1.5GB". As in JVM flags, every prefix is a power of 1024.
int64_t parse_bytes(std::string_view text);

// "30", "10_000", "10,000".
int parse_count(std::string_view text);

// "2", "0.5".
double parse_rate(std::string_view text);

}  // namespace leakloop
