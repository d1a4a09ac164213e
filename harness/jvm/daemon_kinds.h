#pragma once

// For harness/scenario/scenario.cpp, which lists the daemons by these names.

#include "harness/gradle/daemon_kinds.h"

namespace leakloop {

using gradle::daemon_kinds;
using gradle::DaemonKind;

}  // namespace leakloop
