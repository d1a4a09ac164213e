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
};

namespace remark {

// Of the note's first pin, which is the one that held most.
struct PinHolds {
  std::string family;
};

// Of the note's first pin, which is one of plain objects.
struct ObjectsPileUp {};

// Of the note's first pin, which is one of a test JVM.
struct KeptByTests {};

// Test JVMs that ran too few classes for anything to pile up.
struct BriefJvms {
  int jvms = 0;
  int classes = 0;
};

struct MayLeak {
  Leak leak;
};

// Old loaders that assert.loaders.ignore keeps from being judged.
struct Ignored {
  std::string name;  // Of their type or their family.
  std::string type;
  int loaders = 0;
};

struct SoftlyHeld {
  // What will become of the JVM.
  enum class Outlook : uint8_t {
    kFreedInTime,  // It frees them before it would run out of memory.
    kUnknown,      // It is a Gradle daemon, of which there is only a dump.
    kNoCap,        // It is a Gradle daemon that has no cap to quit at.
    kWithinLimit,  // Their holder keeps no more than `limit`, and those fit.
    kLevelledOff,
    kExpireFirst,  // It would quit at `last_build`, but they expire before that.
    kQuits,        // At `last_build`.
  };

  std::string family;
  int loaders = 0;
  Outlook outlook = Outlook::kFreedInTime;
  int64_t limit = 0;
  int last_build = 0;
  double seconds_to_expire = 0;  // For which the JVM keeps a soft reference that is not used.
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
  bool is_watched = false;  // A watch has no scenario to put a budget in.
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

using Remark = std::variant<remark::PinHolds, remark::ObjectsPileUp, remark::KeptByTests,
                            remark::BriefJvms, remark::MayLeak, remark::Ignored, remark::SoftlyHeld,
                            remark::ClassesMultiply, remark::ResourceGrows, remark::CapTooSmall,
                            remark::NothingUnloaded, remark::KnownEntry, remark::WipedDump,
                            remark::SingleDump, remark::SeveralDumps, remark::DamagedDump>;

}  // namespace leakloop
