#include "support/flat_array.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <memory>

#include "support/parallel.h"
#include "support/storage.h"

namespace leakloop {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;

size_t half_of_memory() {
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 2;
}

std::atomic<size_t> budget = 0;
std::atomic<size_t> in_use = 0;

}  // namespace

void set_memory_budget(size_t bytes) { budget = bytes; }

void ask_for_huge_pages(void* memory, size_t bytes) {
  if (std::align(kHugePageBytes, kHugePageBytes, memory, bytes) != nullptr)
    prefer_huge_pages(memory, bytes);
}

Pages::Pages(size_t bytes) {
  if (bytes == 0) return;
  if (in_use + bytes <= (budget == 0 ? half_of_memory() : budget.load())) {
    // One fault for a huge page costs far less than those for half as much in small ones.
    if (bytes % kHugePageBytes > kHugePageBytes / 2)
      bytes = piece_count(bytes, kHugePageBytes) * kHugePageBytes;
    mapping_ = Mapping(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    prefer_huge_pages(mapping_.data(), bytes);  // Random access is bound by TLB misses.
    charged_ = bytes;
    in_use += bytes;
    return;
  }
  const Descriptor file = open_scratch_file();
  // Reserved now, since a full disk would otherwise show as SIGBUS at some later store.
  if (!reserve_disk_space(file, bytes)) throw WriteError(fs::temp_directory_path());
  mapping_ = Mapping(bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get());
}

void Pages::populate() {
  constexpr size_t kPieceBytes = size_t{4} << 20;
  parallel_for_pieces(charged_, kPieceBytes, [&](size_t, size_t begin, size_t end) {
    prefault_for_writing(static_cast<char*>(data()) + begin, end - begin);
  });
}

Pages::~Pages() { in_use -= charged_; }

}  // namespace leakloop
