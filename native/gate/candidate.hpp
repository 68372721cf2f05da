// The pools under test. Their header comes first, by the compiler's -include.
#pragma once

#include <cstddef>
#include <type_traits>

#include "pool_calls.hpp"

namespace difftest_absent {
struct Absent {};
template <class, std::size_t>
using LockedPool = Absent;
}  // namespace difftest_absent

// A qualified name follows a using-directive only where it finds no declaration. So `::LockedPool` is
// the header's own, or else that of a copy of the bundled header, or else Absent.
namespace difftest {
using namespace difftest_absent;
}
using namespace difftest;

namespace difftest_gate {

using PlainCandidate = ::Pool<Item, kCapacity>;
using LockedCandidate = ::LockedPool<Item, kCapacity>;
constexpr bool kHasLocked = !std::is_same_v<LockedCandidate, difftest_absent::Absent>;
// For code that must compile whether or not there is a LockedPool.
using LockedOrPlain = std::conditional_t<kHasLocked, LockedCandidate, PlainCandidate>;

}  // namespace difftest_gate
