// One defect for each sanitizer, none of which changes the result.
#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <climits>
#include <cstdlib>

int hits = 0;
std::atomic<bool> counted{false};

void* count_hit(void*) {
  ++hits;
  counted.store(true, std::memory_order_relaxed);
  return nullptr;
}

int next(int value) { return value + 1; }

void forget() {
  static void* volatile latest;
  for (int i = 0; i < 10; ++i) latest = std::malloc(24);
  static_cast<void>(latest);
}

int main() {
  pthread_t other;
  if (pthread_create(&other, nullptr, count_hit, nullptr) != 0) return 1;
  while (!counted.load(std::memory_order_relaxed)) sched_yield();
  count_hit(nullptr);
  pthread_join(other, nullptr);
  next(INT_MAX);
  forget();
}
