// Instantiates the pools for -fanalyzer, which would be slow and noisy on the whole harness.
#include "candidate.hpp"

namespace difftest_gate {

template <class Candidate>
bool use() {
  Candidate pool;
  return pool.release(pool.acquire());
}

bool use_both() { return use<PlainCandidate>() && use<LockedOrPlain>(); }

}  // namespace difftest_gate
