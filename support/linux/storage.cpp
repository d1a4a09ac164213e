#include "support/storage.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>

namespace leakloop {

void prefer_huge_pages(void* memory, size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

// A kernel before 5.14 refuses, and the faults then come with the first writes.
void prefault_for_writing(void* memory, size_t bytes) {
  constexpr int kPopulateWrite = 23;  // The headers of glibc 2.28 lack MADV_POPULATE_WRITE.
  madvise(memory, bytes, kPopulateWrite);
}

bool reserve_disk_space(const Descriptor& file, size_t bytes) {
  errno = posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
  return errno == 0;
}

}  // namespace leakloop
