// One pool in memory of its own, placed so that its faults show.
#pragma once

#include <cstring>
#include <new>

#include "pool_calls.hpp"
#include "verdict.hpp"

namespace difftest_gate {

inline bool may_allocate = false;

class Subject {
 public:
  explicit Subject(const PoolCalls& calls) : calls_(calls) {
    const std::size_t bytes = margin() + calls_.size + margin();
    block_ = static_cast<char*>(::operator new(bytes, block_alignment()));
    // A member that the constructor forgets must not be zero by luck.
    std::memset(block_, 0xa5, bytes);
    pool_ = block_ + margin();
    calls_.construct(pool_);
  }
  Subject(const Subject&) = delete;
  ~Subject() {
    calls_.destroy(pool_);
    ::operator delete(block_, block_alignment());
  }

  Item* acquire() {
    take_allocated();
    Item* const item = calls_.acquire(pool_);
    if (take_allocated() && !may_allocate) fail("allocation");
    return item;
  }

  bool release(std::uintptr_t address) {
    take_allocated();
    const bool accepted = calls_.release(pool_, reinterpret_cast<Item*>(address));
    if (take_allocated() && !may_allocate) fail("allocation");
    return accepted;
  }

 private:
  std::size_t margin() const {
    // The pool fills its block, so the first byte beyond either end is poisoned.
    if (is_under_asan()) return 0;
    // A stray write lands in the margin and spares the mirror. The pool is no better aligned than its type asks.
    return calls_.alignment < 4096 ? 4096 + calls_.alignment : calls_.alignment;
  }

  std::align_val_t block_alignment() const { return std::align_val_t{calls_.alignment > 64 ? calls_.alignment : 64}; }

  const PoolCalls& calls_;
  char* block_;
  void* pool_;
};

}  // namespace difftest_gate
