#pragma once

// Loads the agent of harness/witness/agent into a JVM, and gives it its commands.

#include <set>
#include <string>

#include "harness/jvm/attach.h"
#include "harness/jvm/exchange.h"

namespace leakloop {

// The agent as it was compiled into the program.
std::string_view witness_library();

// The JVM's allocations are watched for as long as this exists.
class Witness {
 public:
  // Classes are named as in a dump. Throws an Error if the JVM cannot or will not load the agent,
  // as JDK 8 cannot.
  Witness(const Attach& attach, const Exchange& exchange, const std::set<std::string>& classes,
          std::string_view library = witness_library());
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  // Collects, and has the agent put what it has seen into the heap, where the next dump finds it.
  void testify() const;

 private:
  void order(const std::string& command) const;

  const Attach& attach_;
  Exchange folder_;
};

}  // namespace leakloop
