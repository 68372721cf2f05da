// The half of the harness that is compiled with the header under test. pool_calls.hpp describes its functions.
#include "candidate.hpp"

#include <new>

#include "allocations.hpp"

namespace difftest_gate {
namespace {

template <class Candidate>
struct Calls {
  static Candidate& at(void* pool) { return *static_cast<Candidate*>(pool); }

  static void construct(void* pool) { ::new (pool) Candidate; }
  static void destroy(void* pool) { at(pool).~Candidate(); }
  static Item* acquire(void* pool) { return at(pool).acquire(); }
  static bool release(void* pool, Item* item) { return at(pool).release(item); }

  static constexpr PoolCalls kAll{sizeof(Candidate), alignof(Candidate), construct, destroy, acquire, release};
};

std::uint64_t pattern(std::size_t label, std::size_t word) {
  return (label * 4 + word) * 0x9e3779b97f4a7c15u | 0x0101010101010101u;
}

}  // namespace

const PoolCalls* plain_pool() { return &Calls<PlainCandidate>::kAll; }
const PoolCalls* locked_pool() { return kHasLocked ? &Calls<LockedOrPlain>::kAll : nullptr; }

bool is_under_asan() {
#ifdef DIFFTEST_ASAN
  return true;
#else
  return false;
#endif
}

bool take_allocated() {
  const bool before = allocated;
  allocated = false;
  return before;
}

void touch(const Item* item) {
  struct alignas(kAlignment) Promised {
    volatile unsigned char first;
  };
  [[maybe_unused]] const unsigned char first = reinterpret_cast<const Promised*>(item)->first;
}

void fill(Item* item, std::size_t label) {
  for (std::size_t word = 0; word < 4; ++word) item->words[word] = pattern(label, word);
}

bool is_filled(const Item* item, std::size_t label) {
  for (std::size_t word = 0; word < 4; ++word) {
    if (item->words[word] != pattern(label, word)) return false;
  }
  return true;
}

}  // namespace difftest_gate
