// What joins the two halves of the harness. main.cpp keeps the records. It is compiled once, with no
// sanitizer, and serves every header. candidate.cpp does all that touches a pool or its objects. It is
// compiled with the header under test, for each check.
#pragma once

#include <cstddef>
#include <cstdint>

namespace difftest_gate {

constexpr std::size_t kCapacity = 1024;
constexpr std::size_t kAlignment = 16;

// Aligned to 8 bytes only, so that 16 is the pool's doing.
struct Item {
  std::uint64_t words[4];
};

// A pool's type, as plain functions on memory that the caller owns.
struct PoolCalls {
  std::size_t size, alignment;
  void (*construct)(void* pool);
  void (*destroy)(void* pool);
  Item* (*acquire)(void* pool);
  bool (*release)(void* pool, Item* item);
};

const PoolCalls* plain_pool();
// Null for a header that has no LockedPool.
const PoolCalls* locked_pool();

bool is_under_asan();

// Whether this thread has used the heap since it last asked.
bool take_allocated();

// Reads an object's first byte, as if it had the alignment that the pool promised. UBSan checks that.
void touch(const Item* item);
// Fills an object with a pattern that no other label gives.
void fill(Item* item, std::size_t label);
bool is_filled(const Item* item, std::size_t label);

}  // namespace difftest_gate
