#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace leakloop {

// What a JVM may use, in bytes. Zero stands for no limit.
struct Caps {
  int64_t metaspace = 0;
  double expires_at = 0;  // The share of that cap at which a daemon quits; zero if it does not.
  int64_t heap = 0;
  int64_t machine = 0;  // The metaspace that the machine has room for, where there is no cap.

  int64_t container = 0;   // The memory of all processes in its control group.
  int64_t beside_jvm = 0;  // What the others in that group take of it.

  bool operator==(const Caps&) const = default;

  // The metaspace at which the JVM is lost, one way or the other.
  double fatal_metaspace() const {
    return static_cast<double>(metaspace) * (expires_at > 0 ? expires_at : 1);
  }
};

// Why a run can have no more iterations.
enum class Shortage : uint8_t { kTime, kHeap, kMetaspace, kOfAnotherTarget, kContainer };

std::string_view name_of(Shortage shortage);
std::optional<Shortage> shortage_named(std::string_view name);

}  // namespace leakloop
