#pragma once

// Why a target got its verdict, as values. reports/reason_wording.cpp has their sentences.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analyzers/model/caps.h"
#include "analyzers/model/pin_facts.h"
#include "analyzers/model/resource.h"

namespace leakloop::verdict {
namespace ground {

// These are grounds for `leak`.

struct BudgetsBroken {
  struct Overrun {
    Resource resource;
    double per_iteration = 0;
    double budget = 0;
  };

  std::vector<Overrun> overruns;
};

struct PinConvicted {
  Ruling ruling = Ruling::kGrows;
  PinFacts facts;
  size_t dump = 0;  // Of the facts, the one that convicts.
  int max_held = 0;
  BudgetsBroken budgets;  // Only for plain objects.
};

// It is also the ground of a suite whose tests have failed, as that still shows its findings.
struct SuiteConvicted {};

// This one is for `failed`. The reason's `trouble` says the rest.
struct Failed {};

// These are for `inconclusive`.

struct OutOfMetaspace {};

struct Obstructed {};

struct Unconfirmed {
  Ruling ruling = Ruling::kMayBePool;
  Limit limit;
  double confirm = 0;
  bool is_young = false;
};

struct NoDump {
  std::string loader_type;
  bool is_forbidden = false;
};

struct NoPath {
  std::string loader_type;
};

// The heap grows, and no pin says where.
struct HeapGrows {
  enum class Why : uint8_t { kDumpsForbidden, kTooFewDumps, kWatchedWithoutDumps, kNoHolder };

  double per_iteration = 0;
  Why why = Why::kTooFewDumps;
};

struct WentWhileIdle {};

struct StillFilling {
  std::string loader_type;
  int loaders = 0;
  std::string suspect;  // Only for plain objects, in place of the two above.
};

struct StoppedByCap {};

struct TooFewIterations {
  int after_warmup = 0;
  int needed = 0;
};

struct TooFewForBudgets {};

struct Idle {
  int iterations = 0;
  int generations = 0;
  bool is_about_loaders = false;
};

// The tests ran in a way that shows too little.
struct SuiteUnfit {
  enum class Why : uint8_t { kNoTests, kTooFewClasses, kJvmForEachClass, kParallel };

  Why why = Why::kNoTests;
  int classes = 0;
};

// All that a watch without dumps or collections can say.
struct OnlyCounters {
  int samples = 0;
  std::optional<double> classes_per_sample;  // Missing if the samples are too few.
  bool classes_rise = false;
  bool needs_dumps = false;
};

// These two are for `pass`, and say how far the run looked.

struct SuiteAcquitted {
  int classes = 0;
  int jvms = 0;
  int dumps = 0;
  double bytes_per_class = 0;  // That any holder may gain.
  bool has_accepted_leaks = false;
};
struct Acquitted {
  int iterations = 0;
  double seconds = 0;
  std::string loader_type;  // That the loop is about; empty if it made no loader after the warm-up.
  int generations = 0;
  int judged_generations = 0;
  int rarest_leak = 0;  // A leak of one generation in more than this could have been missed.
  bool has_accepted_leaks = false;
  int ignored_loaders = 0;
  int tolerated_loaders = 0;
  bool has_soft_growth = false;

  // A leak of plain objects that is rarer or smaller than this could have been missed.
  struct Objects {
    int one_in_iterations = 0;
    double bytes_per_iteration = 0;  // Zero if one of any size would have been a leak.
  };

  std::optional<Objects> objects;  // Missing if they were not judged.
  std::vector<Resource> growing;   // Outside the heap, as the notes tell.
};

}  // namespace ground

using Ground =
    std::variant<ground::PinConvicted, ground::BudgetsBroken, ground::Failed,
                 ground::OutOfMetaspace, ground::Obstructed, ground::Unconfirmed, ground::NoDump,
                 ground::NoPath, ground::HeapGrows, ground::WentWhileIdle, ground::StillFilling,
                 ground::StoppedByCap, ground::TooFewIterations, ground::TooFewForBudgets,
                 ground::Idle, ground::OnlyCounters, ground::Acquitted, ground::SuiteConvicted,
                 ground::SuiteUnfit, ground::SuiteAcquitted>;

// The run had fewer iterations than it wanted.
struct EarlyStop {
  Shortage shortage = Shortage::kTime;
  int iterations = 0;
};

struct Reason {
  std::string target;  // Empty if the ground is of all targets together.
  Ground ground;
  std::string trouble;  // The failure or the obstacle that ended the run, if one did.
  std::optional<EarlyStop> early_stop;
};

}  // namespace leakloop::verdict
