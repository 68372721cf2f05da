// Shares the work between threads. Each in turn walks far enough to fill a batch, then hashes it
// while another walks on; finished batches go into the digest in the order they were filled.
#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "../pool.hpp"
#include "../sha256.hpp"
#include "reader.hpp"
#include "walker.hpp"

namespace difftest::detail {

class Crew final : Peers {
 public:
  /// `threads` is a ceiling, with 0 for one per processor.
  Crew(int root, TypeSource source, unsigned threads, Engine engine)
      : root_(root),
        ceiling_(threads),
        kernel_(choose_kernel(engine == Engine::portable)),
        spare_(std::max(spare_descriptors(), kNeeded) - kNeeded),
        ancestors_(std::min(spare_ / 4, Cursor::kMostAncestors)),
        walker_(root, source, ancestors_),
        hash_(engine) {}

  /// Throws the failure that comes first in path order, if there is any.
  Digest run() {
    work(ancestors_);
    for (std::thread& helper : helpers_) helper.join();
    if (failure_) std::rethrow_exception(failure_);
    return hash_.digest();
  }

 private:
  static constexpr unsigned kMaxThreads = 32;
  // The descriptors that one thread cannot do without.
  static constexpr unsigned kNeeded = Walker::kDescriptors + Reader::kDescriptors;
  // How far the walk may run ahead of the slowest file, and so the bound on memory.
  static constexpr std::size_t kMaxJobs = 128;
  // Work is counted in bytes hashed. Threads repay their start after about half a millisecond of it.
  static constexpr std::uint64_t kCostOfOpening = 4 << 10;
  static constexpr std::uint64_t kWorthThreads = 1 << 20;

  struct Job {
    Batch batch;
    unsigned readers = 0;  // A reader leaves only when nothing is unclaimed, so 0 means finished.
    Job* next = nullptr;
  };

  void work(unsigned ancestors) noexcept {
    Reader reader(root_, ancestors, kernel_, *this);
    std::unique_lock<std::mutex> lock(mutex_);
    while (Job* job = take(lock)) {
      ++job->readers;
      --idle_;
      lock.unlock();
      reader.drain(job->batch);
      lock.lock();
      ++idle_;
      --job->readers;
      fold_finished();
    }
  }

  // A fresh job if possible, since threads that share one contend for it. Null when no more will come.
  Job* take(std::unique_lock<std::mutex>& lock) {
    for (;; changed_.wait(lock)) {
      if (!walking_ && !walk_over_) {
        if (Job* job = pool_.acquire()) return fill(job, lock);
      }
      for (Job* job = oldest_; job; job = job->next) {
        if (job->batch.unclaimed() > 0) return job;
      }
      if (walk_over_) return nullptr;
    }
  }

  Job* fill(Job* job, std::unique_lock<std::mutex>& lock) {
    walking_ = true;
    lock.unlock();
    bool more = false;
    try {
      more = walker_.fill(job->batch);
    } catch (...) {
      job->batch.note_failure(nullptr);
    }
    lock.lock();
    walking_ = false;
    if (!more) walk_over_ = true;
    (oldest_ ? newest_->next : oldest_) = job;
    newest_ = job;
    changed_.notify_all();
    return job;
  }

  void fold_finished() {
    while (oldest_ && oldest_->readers == 0) {
      Job* job = std::exchange(oldest_, oldest_->next);
      if (!failure_) failure_ = job->batch.failure();
      if (!failure_) hash_.update(job->batch.records());
      pool_.release(job);
      changed_.notify_all();
    }
  }

  void report_failure(Batch& batch, const Batch::File* file) override {
    const std::lock_guard<std::mutex> lock(mutex_);
    batch.note_failure(file);
    walk_over_ = true;
    changed_.notify_all();
  }

  unsigned idle() const override { return idle_.load(std::memory_order_relaxed); }

  void expect(std::uint64_t size) override {
    if (recruited_) return;
    work_seen_ += kCostOfOpening + size;
    if (work_seen_ >= kWorthThreads) recruit();
  }

  // Runs once, while the calling thread is still alone.
  void recruit() {
    recruited_ = true;
    unsigned wanted = std::clamp(ceiling_ ? ceiling_ : std::thread::hardware_concurrency(), 1u, kMaxThreads) - 1;
    if (walk_over_) wanted = std::min(wanted, static_cast<unsigned>(newest_->batch.unclaimed()));
    const unsigned left = spare_ - 2 * ancestors_;
    wanted = std::min(wanted, left / Reader::kDescriptors);
    if (wanted == 0) return;
    const unsigned ancestors = std::min(left / wanted - Reader::kDescriptors, Cursor::kMostAncestors);
    for (unsigned started = 0; started < wanted; ++started) {
      ++idle_;
      try {
        helpers_.emplace_back([this, ancestors] { work(ancestors); });
      } catch (const std::exception&) {
        // The system has no more threads to give, and those already here can do it all.
        --idle_;
        return;
      }
    }
  }

  const int root_;
  const unsigned ceiling_;
  const Kernel kernel_;
  // The descriptors beyond those needed. Up to half go to the cursors of the walker and the calling thread.
  const unsigned spare_;
  const unsigned ancestors_;
  Walker walker_;  // Belongs to the thread that set `walking_`.
  std::atomic<unsigned> idle_{1};

  // Only the calling thread writes these, and it sets `recruited_` before there is any other.
  bool recruited_ = false;
  std::uint64_t work_seen_ = 0;
  std::vector<std::thread> helpers_;

  // The mutex guards everything from here on.
  alignas(64) std::mutex mutex_;
  std::condition_variable changed_;
  bool walking_ = false, walk_over_ = false;
  Job *oldest_ = nullptr, *newest_ = nullptr;
  Sha256 hash_;
  std::exception_ptr failure_;
  Pool<Job, kMaxJobs> pool_;
};

}  // namespace difftest::detail
