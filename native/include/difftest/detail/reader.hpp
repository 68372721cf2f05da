// One thread's hashing of file contents: two files at once where the kernel gains by it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "lane.hpp"
#include "sha256_kernel.hpp"

namespace difftest::detail {

/// What a reader needs from the threads around it.
class Peers {
 public:
  /// A file of about `size` bytes is about to be hashed.
  virtual void expect(std::uint64_t size) = 0;
  /// How many threads have nothing to hash.
  virtual unsigned idle() const = 0;
  /// Called while the exception that `file` caused is in flight.
  virtual void report_failure(Batch& batch, const Batch::File* file) = 0;

 protected:
  ~Peers() = default;
};

class Reader {
 public:
  /// One for each lane and one for the cursor, which moves only while a lane is closed. The
  /// cursor's ancestors come on top.
  static constexpr unsigned kDescriptors = 3;

  Reader(int root, unsigned ancestors, Kernel kernel, Peers& peers)
      : kernel_(kernel), cursor_(root, ancestors), peers_(peers) {}

  /// Hashes files of `batch` until none is left to claim.
  void drain(Batch& batch) {
    Lane &first = lanes_[0], &second = lanes_[1];
    for (;;) {
      feed(first, second, batch);
      feed(second, first, batch);
      if (first.file() && second.file()) {
        const std::size_t blocks = std::min(first.blocks(), second.blocks());
        kernel_.pair(first.state(), first.data(), second.state(), second.data(), blocks);
        advance(first, blocks, batch);
        advance(second, blocks, batch);
      } else if (Lane& only = first.file() ? first : second; only.file()) {
        kernel_.one(only.state(), only.data(), only.blocks());
        advance(only, only.blocks(), batch);
      } else if (batch.unclaimed() == 0) {
        return;
      }
    }
  }

 private:
  static constexpr std::uint64_t kLargeFile = 1 << 20;

  // Sharing a core beats waiting for one, but a core to itself is better still.
  bool may_join(const Lane& busy, const Batch& batch) const {
    return kernel_.pair && (busy.stated_size() < kLargeFile || batch.unclaimed() > peers_.idle());
  }

  void feed(Lane& lane, const Lane& other, Batch& batch) {
    if (lane.file() || (other.file() && !may_join(other, batch))) return;
    const Batch::File* file = batch.claim();
    if (!file) return;
    try {
      lane.start(batch, *file, cursor_);
      peers_.expect(lane.stated_size());
    } catch (...) {
      give_up(lane, batch);
    }
  }

  void advance(Lane& lane, std::size_t blocks, Batch& batch) {
    try {
      lane.advance(blocks);
    } catch (...) {
      give_up(lane, batch);
    }
  }

  void give_up(Lane& lane, Batch& batch) {
    peers_.report_failure(batch, lane.file());
    lane.abandon();
  }

  Kernel kernel_;
  Cursor cursor_;
  Peers& peers_;
  Lane lanes_[2];
};

}  // namespace difftest::detail
