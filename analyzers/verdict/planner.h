#pragma once

#include <map>
#include <string>
#include <vector>

#include "analyzers/verdict/evidence.h"
#include "analyzers/verdict/policy.h"

namespace leakloop::verdict {

// What a run must do next to get its evidence.
struct Step {
  enum class Kind : uint8_t {
    kIterate,
    kLinger,  // Iterate, but with no hurry: it is time that must pass.
    kOpenInquiry,
    kSettle,
    kDumpBaseline,
    kDump,  // For the last inquiry.
    kDone,
  };

  Kind kind = Kind::kDone;
  std::vector<Suspect> suspects;     // Of the inquiry to open.
  std::map<std::string, int> goals;  // The counts at which a wait is over.
};

Step next_step(const Evidence& evidence, const Policy& policy);

// The inquiry into a dump that the target wrote on OutOfMemoryError, without that dump.
Inquiry post_mortem_inquiry(const Evidence& evidence, const Policy& policy);

// The types that rise, or still may, and that no inquiry has dealt with lately.
std::vector<Suspect> unexamined_suspects(const Evidence& evidence, const Policy& policy);

}  // namespace leakloop::verdict
