// A pool with the faults that the variable FAULTS names, so that one build serves for all of them.
#pragma once

#include <sched.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <stdexcept>
#include <string>

inline bool fault(const char* name) {
  static const char* const faults = std::getenv("FAULTS");
  return faults && std::strstr(faults, name);
}

template <class T, std::size_t N>
class Pool {
 public:
  Pool() {
    for (std::size_t i = 0; i < N; ++i) free_[i] = N - 1 - i;
  }

  T* acquire() {
    if (count_ == 0) {
      if (fault("throw-when-full")) throw std::length_error("full");
      while (fault("spin-when-full")) usleep(1000);
      return fault("overfill") ? slot(N) : nullptr;
    }
    if (count_ == 1 && fault("lose-last")) return nullptr;
    if (fault("use-new")) delete new int;
    if (fault("use-string")) log_ += "acquire\n";
    if (count_ == N / 2 && fault("use-malloc")) std::free(std::malloc(1));
    const std::size_t index = free_[--count_];
    live_[index] = true;
    if (index > 0 && fault("acquire-scribbles")) std::memset(static_cast<void*>(slot(index - 1)), 0, 1);
    return slot(index);
  }

  bool release(T* object) {
    if (!object && fault("accept-null")) return true;
    if (!object && fault("crash-on-null")) return *reinterpret_cast<volatile char*>(object);
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(storage_);
    const std::size_t index = offset / stride_;
    if (offset == N * stride_ && fault("accept-past-end")) return true;
    if (index >= N) return fault("accept-foreign");
    if (offset % stride_ != 0 && !fault("accept-interior")) return false;
    if (index == N - 1 && fault("refuse-last")) return false;
    if (!live_[index]) {
      if (count_ < N && fault("refuse-but-free")) free_[count_++] = index;
      if (fault("exit-on-dead")) std::exit(0);
      return fault("accept-dead");
    }
    live_[index] = false;
    if (fault("release-scribbles")) std::memset(static_cast<void*>(slot(index)), 0, stride_ + 1);
    free_[count_++] = fault("free-first") ? 0 : index;
    return true;
  }

  bool is_live(T* object) const {
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(storage_);
    return offset / stride_ < N && offset % stride_ == 0 && live_[offset / stride_];
  }

 private:
  T* slot(std::size_t index) { return reinterpret_cast<T*>(storage_ + index * stride_); }

  const std::size_t stride_ = fault("narrow-stride") ? 16 : sizeof(T);
  std::size_t count_ = N, free_[N];
  std::string log_;
  bool live_[N] = {};
  alignas(16) unsigned char storage_[(N + 1) * sizeof(T)];
};

template <class T, std::size_t N>
class LockedPool {
 public:
  T* acquire() {
    mutex_.lock();
    T* const object = pool_.acquire();
    if (object || !fault("keep-lock")) mutex_.unlock();
    return object;
  }

  bool release(T* object) {
    std::unique_lock<std::mutex> lock(mutex_);
    if (!fault("check-then-act") || !pool_.is_live(object)) return pool_.release(object);
    lock.unlock();
    sched_yield();
    lock.lock();
    pool_.release(object);
    return true;
  }

 private:
  std::mutex mutex_;
  Pool<T, N> pool_;
};
