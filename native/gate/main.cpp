// The harness of `difftest pool`, which is linked with candidate.cpp. It reads operations on stdin, and
// takes these words in any order:
//   locked        test LockedPool, not Pool        trace         announce each operation
//   threads=N     share the pool among N threads   scrambles=N   then fight over it N times
//   patience=MS   call a slower operation a hang   may-allocate  overlook use of the heap
#include <chrono>
#include <cstdlib>
#include <cstring>

#include "mirror.hpp"
#include "threads.hpp"

namespace difftest_gate {
namespace {

struct Words {
  char** argv;

  // The number after `name=`, 1 for the name alone, and 0 if it is absent.
  std::size_t operator[](const char* name) const {
    const std::size_t length = std::strlen(name);
    for (char** word = argv + 1; *word; ++word)
      if (std::strncmp(*word, name, length) == 0) return (*word)[length] ? std::strtoul(*word + length + 1, nullptr, 10) : 1;
    return 0;
  }
};

// It counts its own naps and not the clock, so that a machine too busy to run us does not look like a hang.
void watch_for_hangs(std::size_t patience_ms) {
  constexpr std::size_t kNapMs = 10;
  for (std::size_t seen = 0, stalled_ms = 0; stalled_ms < patience_ms;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(kNapMs));
    const std::size_t now = steps_begun.load(std::memory_order_relaxed);
    stalled_ms = now == seen ? stalled_ms + kNapMs : 0;
    seen = now;
  }
  fail("hang");
}

void test(const PoolCalls& calls, Words words, const std::vector<Operation>& operations) {
  if (const std::size_t threads = words["threads"]) {
    Crowd crowd(calls, threads);
    crowd.follow(operations);
    for (std::size_t round = 0; round < words["scrambles"]; ++round) crowd.scramble();
    return;
  }
  Mirror mirror(calls, words["trace"] != 0);
  mirror.follow(operations);
  if (mirror.is_empty()) return;
  // The contract does not say that a pool may be destroyed while objects are live.
  say("passed", "-", 0);
  ::_exit(0);
}

}  // namespace
}  // namespace difftest_gate

int main(int, char** argv) {
  using namespace difftest_gate;
  const Words words{argv};
  // Or a pool that prints would be charged with stdio's buffer.
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  say("offers", "LockedPool", locked_pool() != nullptr);
  may_allocate = words["may-allocate"] != 0;
  const std::vector<Operation> operations = read_operations();
  if (words["patience"]) std::thread(watch_for_hangs, words["patience"]).detach();
  const bool locked = words["locked"] && locked_pool();
  test(locked ? *locked_pool() : *plain_pool(), words, operations);
  say("passed", "-", 0);
}
