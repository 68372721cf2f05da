// Times acquire and release beside malloc and free, in the same loop. Prints a name and the median
// nanoseconds for one pair on each line.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "candidate.hpp"

namespace difftest_gate {
namespace {

constexpr std::size_t kBatch = 256, kBatchesPerSample = 16, kSamples = 301;

struct Heap {
  Item* acquire() { return static_cast<Item*>(std::malloc(sizeof(Item))); }
  bool release(Item* item) { return std::free(item), true; }
};

// The compiler must assume that this reads and replaces the pointer and all memory, so it can
// neither drop a pair of calls nor carry what it knows of the allocator from one call to the next.
void obscure(Item*& item) { __asm__ volatile("" : "+r"(item) : : "memory"); }

template <class Allocator>
[[gnu::noinline]] double sample(Allocator& allocator) {
  Item* items[kBatch];
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t batch = 0; batch < kBatchesPerSample; ++batch) {
    for (Item*& place : items) {
      Item* item = allocator.acquire();
      if (!item) std::abort();
      item->words[0] = batch;
      obscure(item);
      place = item;
    }
    for (Item* item : items) {
      obscure(item);
      if (!allocator.release(item)) std::abort();
    }
  }
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / (kBatch * kBatchesPerSample);
}

void print_median(const char* name, std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  std::printf("\ncost: %s %.3f\n", name, samples[samples.size() / 2]);
}

// Samples alternate, so that a change in the machine's load falls on both alike.
template <class Candidate>
void compare(const char* name, const char* heap_name) {
  const std::unique_ptr<Candidate> pool(new Candidate);
  Heap heap;
  std::vector<double> of_pool(kSamples), of_heap(kSamples);
  for (std::size_t at = 0; at < kSamples; ++at) of_pool[at] = sample(*pool), of_heap[at] = sample(heap);
  print_median(name, of_pool);
  print_median(heap_name, of_heap);
}

}  // namespace
}  // namespace difftest_gate

int main() {
  using namespace difftest_gate;
  compare<PlainCandidate>("Pool", "Pool/malloc");
  if (!kHasLocked) return 0;
  // glibc's mutex and malloc both take short cuts until a process starts a thread, and a LockedPool is for one that has.
  std::thread([] {}).join();
  compare<LockedOrPlain>("LockedPool", "LockedPool/malloc");
}
