#pragma once

// What the analyzers' notes have to say, as values. reports/note_wording.cpp has their sentences.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzers/model/leak.h"
#include "analyzers/model/resource.h"

namespace leakloop {

// Classes whose names differ only in numbers, and that stay loaded.
struct ClassSeries {
  std::string pattern;
  int64_t count = 0;
  std::string source;
};

// A class that gains a steady number of instances.
struct GrowingClass {
  std::string name;
  double per_iteration = 0;
  bool is_in_bytes = false;  // Otherwise the gain is in instances.
  std::string holder;        // A folded path; empty without a dump.
};

namespace remark {

// Of the note's first pin, which is the one that held most.
struct PinHolds {
  std::string family;
  int most_held = 0;
  bool has_let_go = false;
  int quiet_iterations = 0;
  double delay = 0;
};

struct MayLeak {
  Leak leak;
};

struct SoftlyHeld {
  std::string family;
  int loaders = 0;
  bool in_gradle = false;
};

struct ClassesMultiply {
  std::string loader_type;
  double per_iteration = 0;
  std::vector<ClassSeries> series;
};

struct ResourceGrows {
  Resource resource;
  double per_iteration = 0;
  bool has_budget = false;
  std::vector<GrowingClass> classes;
};

struct CapTooSmall {
  int64_t cap = 0;
  bool ran_out = false;
};

struct NothingUnloaded {
  int iterations = 0;
  int of_iterations = 0;
};

// An entry of the known leaks that accepts nothing, or several culprits.
struct KnownEntry {
  std::string fingerprint;
  std::string reason;
  std::vector<Pin> accepted;
};

struct WipedDump {};
struct SingleDump {};

struct SeveralDumps {
  int64_t count = 0;
};

struct DamagedDump {
  std::string damage;
};

}  // namespace remark

using Remark = std::variant<remark::PinHolds, remark::MayLeak, remark::SoftlyHeld,
                            remark::ClassesMultiply, remark::ResourceGrows, remark::CapTooSmall,
                            remark::NothingUnloaded, remark::KnownEntry, remark::WipedDump,
                            remark::SingleDump, remark::SeveralDumps, remark::DamagedDump>;

}  // namespace leakloop
