// A live object, filled with a pattern that no other has.
#pragma once

#include "pool_calls.hpp"
#include "verdict.hpp"

namespace difftest_gate {

struct Held {
  std::uintptr_t address;
  std::size_t label;  // The nth acquire to succeed has the label n.

  static Held stamp(Item* item, std::size_t label) {
    touch(item);
    const Held held{reinterpret_cast<std::uintptr_t>(item), label};
    if (held.address % kAlignment != 0) fail("misaligned", held.address % kAlignment);
    fill(item, label);
    return held;
  }

  void verify() const {
    if (!is_filled(reinterpret_cast<const Item*>(address), label)) fail("contents-changed", label);
  }
};

}  // namespace difftest_gate
