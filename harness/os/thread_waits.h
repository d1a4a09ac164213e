#pragma once

#include <map>

namespace leakloop {

// The seconds until the time-out of each thread that is blocked with one, by the thread's id as
// the process sees it. The process is only read, and not stopped. The result is empty without the
// right to debug it, which some systems give only to its ancestors and to root.
std::map<int, double> remaining_waits_of(int pid);

}  // namespace leakloop
