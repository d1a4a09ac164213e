#pragma once

#include "harness/jvm/attach.h"
#include "harness/jvm/exchange.h"

namespace leakloop {

// JFR's default settings hold loader statistics, metaspace summaries and old-object samples.
// Starting loads a thousand classes, so it must come before the baseline. Throws an InputError
// if the JVM has no JFR.
void start_flight_recording(const Attach& attach);

// Stops the recording, even if it cannot be saved.
void finish_flight_recording(const Attach& attach, const Exchange& exchange,
                             const fs::path& destination);

}  // namespace leakloop
