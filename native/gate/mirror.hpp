// Follows a pool through a list of operations, with a record of its own of what is live.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "held.hpp"
#include "operations.hpp"
#include "subject.hpp"

namespace difftest_gate {

class Mirror {
 public:
  // When `tracing`, each operation is announced before it is carried out.
  Mirror(const PoolCalls& calls, bool tracing) : calls_(calls), tracing_(tracing), pool_(calls) {}

  void follow(const std::vector<Operation>& operations) {
    std::size_t done = 0;
    for (const Operation operation : operations) {
      begin_step();
      carry_out(operation);
      if (++done % kCapacity == 0) verify_live();
    }
    verify_live();
  }

  bool is_empty() const { return live_.empty(); }

 private:
  static constexpr std::size_t kDeadRemembered = 2 * kCapacity;

  void carry_out(Operation operation) {
    kind_[0] = operation.kind;
    const std::size_t pick = operation.pick;
    const bool all_seen = slots_.size() == kCapacity;
    switch (operation.kind) {
      case Operation::kAcquire: return acquire();
      case Operation::kRelease: return live_.empty() ? void() : release(live_at(pick));
      case Operation::kDead: return release_dead(pick);
      case Operation::kUnused: return release_unused();
      case Operation::kForeign: return release_foreign(pick);
      case Operation::kOtherPool: return release_from_other_pool();
      case Operation::kNull: return must_refuse(0);
      case Operation::kPastEnd: return all_seen ? must_refuse(*slots_.rbegin() + stride()) : void();
      case Operation::kBeforeStart: return all_seen ? must_refuse(*slots_.begin() - stride()) : void();
      case Operation::kInterior: return live_.empty() ? void() : release_interior(live_at(pick / 3), 8 * (1 + pick % 3));
    }
  }

  void announce(std::size_t label, std::size_t offset = 0) const {
    if (tracing_) say("step", kind_, label, offset);
  }

  Held& live_at(std::size_t pick) { return live_[live_.size() - 1 - pick % live_.size()]; }
  std::uintptr_t stride() const { return *std::next(slots_.begin()) - *slots_.begin(); }

  void verify_live() const {
    for (const Held& held : live_) held.verify();
  }

  void acquire() {
    const bool full = live_.size() == kCapacity;
    announce(full ? 0 : acquired_ + 1);
    Item* const item = pool_.acquire();
    if (!item) return full ? void() : fail("null-when-not-full", live_.size());
    if (full) fail("not-null-when-full");
    const auto address = reinterpret_cast<std::uintptr_t>(item);
    const auto near = labels_.upper_bound(address - sizeof(Item));
    if (near != labels_.end() && near->first < address + sizeof(Item))
      fail(near->first == address ? "slot-twice" : "slots-overlap", near->second);
    live_.push_back(Held::stamp(item, ++acquired_));
    labels_.emplace_hint(near, address, acquired_);
    if (slots_.size() <= kCapacity && slots_.insert(address).second) next_fresh_ = 2 * address - last_fresh_, last_fresh_ = address;
  }

  void release(Held& place) {
    const Held held = place;
    announce(held.label);
    held.verify();
    if (!pool_.release(held.address)) fail("live-refused", held.label);
    place = live_.back();
    live_.pop_back();
    labels_.erase(held.address);
    dead_[released_++ % kDeadRemembered] = held;
  }

  // Every address but that of a live object must be refused, so a poor guess at one is never a false alarm.
  void must_refuse(std::uintptr_t address, std::size_t label = 0, std::size_t offset = 0) {
    if (labels_.count(address)) return;
    announce(label, offset);
    if (pool_.release(address)) fail("accepted");
  }

  void release_dead(std::size_t pick) {
    if (released_ == 0) return;
    const std::size_t age = pick % (released_ < kDeadRemembered ? released_ : kDeadRemembered);
    const Held held = dead_[(released_ - 1 - age) % kDeadRemembered];
    must_refuse(held.address, held.label);
  }

  // Where the next new slot would be, if the pool goes on as it began.
  void release_unused() {
    if (slots_.size() >= 2 && slots_.size() < kCapacity / 2) must_refuse(next_fresh_);
  }

  // Every offset is tried, since a pool that checks only the stride accepts one of them.
  void release_foreign(std::size_t pick) {
    alignas(64) static Item in_data[4];
    alignas(64) Item on_stack[4] = {};
    must_refuse(reinterpret_cast<std::uintptr_t>(pick % 2 ? on_stack + 1 : in_data + 1) + pick / 2 % 8 * 8);
  }

  void release_from_other_pool() {
    if (!other_) other_ = std::make_unique<OtherPool>(calls_);
    if (other_->address) must_refuse(other_->address);
  }

  void release_interior(const Held& held, std::size_t offset) { must_refuse(held.address + offset, held.label, offset); }

  struct OtherPool {
    explicit OtherPool(const PoolCalls& calls) : pool(calls) {}
    Subject pool;
    std::uintptr_t address = reinterpret_cast<std::uintptr_t>(pool.acquire());
    ~OtherPool() { pool.release(address); }
  };

  const PoolCalls& calls_;
  const bool tracing_;
  char kind_[2] = {};
  Subject pool_;
  std::unique_ptr<OtherPool> other_;
  std::vector<Held> live_, dead_ = std::vector<Held>(kDeadRemembered);
  std::map<std::uintptr_t, std::size_t> labels_;  // Of the live objects, by address.
  std::set<std::uintptr_t> slots_;                // Every address handed out, up to one more than there should be.
  std::uintptr_t last_fresh_ = 0, next_fresh_ = 0;
  std::size_t acquired_ = 0, released_ = 0;
};

}  // namespace difftest_gate
