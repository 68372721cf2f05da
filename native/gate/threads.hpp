// Several threads on one pool. Between their start and their end, only the pool orders them.
#pragma once

#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "held.hpp"
#include "operations.hpp"
#include "subject.hpp"

namespace difftest_gate {

inline void in_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> waiting{count}, working{count};
  std::vector<std::thread> threads;
  for (std::size_t id = 0; id < count; ++id) {
    threads.emplace_back([&, id] {
      waiting.fetch_sub(1, std::memory_order_relaxed);
      while (waiting.load(std::memory_order_relaxed) > 0) std::this_thread::yield();
      work(id);
      // TSan reports a race more fully while both threads are alive.
      working.fetch_sub(1, std::memory_order_relaxed);
      while (working.load(std::memory_order_relaxed) > 0) std::this_thread::yield();
    });
  }
  for (std::thread& thread : threads) thread.join();
}

class Crowd {
 public:
  Crowd(const PoolCalls& calls, std::size_t threads) : pool_(calls), held_(threads) {}

  // Each thread follows the whole list but keeps to its share of the slots, so null is always wrong.
  void follow(const std::vector<Operation>& operations) {
    in_threads(held_.size(), [&](std::size_t id) {
      std::vector<Held>& held = held_[id];
      std::size_t label = id;
      for (const Operation operation : operations) {
        begin_step();
        if (operation.kind == Operation::kAcquire && held.size() < kCapacity / held_.size()) {
          if (!acquire(held, label += held_.size())) fail("null-when-not-full");
        } else if (operation.kind == Operation::kRelease && !held.empty()) {
          std::swap(held[held.size() - 1 - operation.pick % held.size()], held.back());
          held.back().verify();
          if (!pool_.release(held.back().address)) fail("live-refused");
          held.pop_back();
        } else if (operation.kind == Operation::kNull && pool_.release(0)) {
          fail("accepted");
        }
      }
    });
    while (acquire(held_[0], 0) && held_[0].size() <= kCapacity) begin_step();
    for (const std::uintptr_t address : take_all())
      if (!pool_.release(address)) fail("live-refused");
  }

  // All threads acquire until the pool is full, then all release every object. One release of each must succeed.
  void scramble() {
    in_threads(held_.size(), [&](std::size_t id) {
      while (held_[id].size() <= kCapacity && acquire(held_[id], id)) begin_step();
    });
    const std::vector<std::uintptr_t> addresses = take_all();
    std::atomic<std::size_t> accepted{0};
    in_threads(held_.size(), [&](std::size_t) {
      for (const std::uintptr_t address : addresses) {
        begin_step();
        if (pool_.release(address)) accepted.fetch_add(1, std::memory_order_relaxed);
      }
    });
    if (accepted != kCapacity) fail(accepted > kCapacity ? "accepted" : "live-refused");
  }

 private:
  bool acquire(std::vector<Held>& held, std::size_t label) {
    Item* const item = pool_.acquire();
    if (item) held.push_back(Held::stamp(item, label));
    return item != nullptr;
  }

  // The addresses that the threads hold, which must be those of a full pool.
  std::vector<std::uintptr_t> take_all() {
    std::vector<std::uintptr_t> addresses;
    for (const std::vector<Held>& own : held_)
      for (const Held& held : own) addresses.push_back(held.address);
    std::sort(addresses.begin(), addresses.end());
    if (std::adjacent_find(addresses.begin(), addresses.end()) != addresses.end()) fail("slot-twice");
    if (addresses.size() != kCapacity) fail(addresses.size() < kCapacity ? "null-when-not-full" : "not-null-when-full");
    for (std::vector<Held>& own : held_) {
      for (const Held& held : own) held.verify();
      own.clear();
    }
    return addresses;
  }

  Subject pool_;
  std::vector<std::vector<Held>> held_;
};

}  // namespace difftest_gate
