// What this machine's memory costs, which bounds any analysis of a randomly linked heap.

#include <chrono>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>

#include <fmt/format.h>

#include "support/flat_array.h"

namespace {

constexpr uint32_t kCount = 60'000'000;  // As many words as the rows of the linked heap.

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main() {
  leakloop::FlatArray<uint32_t> next(kCount);
  const double filling = seconds_of([&] { std::iota(next.data(), next.data() + kCount, 0U); });
  std::mt19937 random(std::random_device{}());
  // Sattolo's shuffle makes one cycle of all.
  for (uint32_t index = kCount - 1; index > 0; --index)
    std::swap(next[index], next[random() % index]);

  constexpr uint32_t kReads = kCount / 10;
  volatile uint32_t last = 0;
  const double dependent = seconds_of([&] {
    for (uint32_t index = 0; index < kReads; ++index) last = next[last];
  });
  const double prefetched = seconds_of([&] {
    for (uint32_t index = 0; index < kReads; ++index) {
      next.prefetch(next[index + 32]);
      last = next[next[index]];
    }
  });
  fmt::print("a random read: {:.0f} ns if it depends on the last, {:.0f} ns if prefetched\n",
             dependent * 1e9 / kReads, prefetched * 1e9 / kReads);
  fmt::print("the first write to new memory: {:.1f} s a GB\n", filling * 1e9 / (4.0 * kCount));
}
