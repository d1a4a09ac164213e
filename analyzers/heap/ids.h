#pragma once

#include <cstdint>

namespace leakloop::heap {

// An object, array or class object. Dense, in address order, and counted from 1.
using NodeId = uint32_t;
constexpr NodeId kNull = 0;

enum class ClassId : uint32_t {};
constexpr ClassId kNoClass{UINT32_MAX};

enum class LoaderId : uint32_t {};
constexpr LoaderId kBootLoader{0};

constexpr uint32_t index_of(ClassId id) { return static_cast<uint32_t>(id); }
constexpr uint32_t index_of(LoaderId id) { return static_cast<uint32_t>(id); }

// A reference from one node to another. A GC root comes from kNull.
struct Edge {
  NodeId from = kNull;
  NodeId to = kNull;

  auto operator<=>(const Edge&) const = default;
};

}  // namespace leakloop::heap
