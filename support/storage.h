#pragma once

// The calls on memory and disk space that differ from system to system. Each system's folder beside
// this file defines them.

#include <cstddef>

#include "support/file.h"

namespace leakloop {

// These two are hints, which a system may ignore. `memory` is the start of a page.
void prefer_huge_pages(void* memory, size_t bytes);
void prefault_for_writing(void* memory, size_t bytes);

// Gives the file this size, with all its blocks. Returns false on failure, with errno set.
bool reserve_disk_space(const Descriptor& file, size_t bytes);

}  // namespace leakloop
