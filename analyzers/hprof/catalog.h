#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "analyzers/hprof/records.h"
#include "analyzers/hprof/strings.h"
#include "analyzers/model/dump_findings.h"
#include "support/large_containers.h"

namespace leakloop::hprof {

// Objects are indexed by the stretch of 2^20 addresses that they start in.
constexpr unsigned kRegionBits = 20;

struct Frame {
  Address method_name = 0;
  Address source_file = 0;
  uint32_t class_serial = 0;
  int32_t line = 0;  // Zero or less if there is none.
};

// What one pass over a dump finds: everything but the objects, and where those lie.
// It points into the file's bytes.
struct Catalog {
  std::string_view name(Address id) const;

  std::string_view version;  // "1.0.2"
  size_t id_size = 8;
  uint64_t written_at_ms = 0;
  int dumps_in_file = 0;  // The last one is read.
  std::string damage;     // Only when reading a part was allowed.
  RecordCounts counts;

  Strings strings;
  LargeMap<Address, Address> class_names;
  LargeMap<uint32_t, Address> classes_by_serial;
  boost::unordered_flat_map<Address, Frame> frames;
  boost::unordered_flat_map<uint32_t, Cursor> stack_traces;  // Frame ids, innermost first.

  std::vector<std::vector<ClassRecord>> classes;  // Of each heap segment.
  std::vector<RootRecord> roots;
  std::vector<Cursor> chunks;    // Short runs of whole records: the unit of parallel work.
  std::vector<Address> regions;  // Sorted.
  Address address_bits = 0;      // All addresses or-ed together, which shows their alignment.
};

// Throws an InputError that says what the file is, unless it starts like an HPROF dump.
void check_format(std::string_view start);

// Throws Damage, unless `partial` allows reading what is whole.
Catalog read_catalog(std::string_view file, bool partial);

}  // namespace leakloop::hprof
