// The seccomp filter that stops a tool at the calls that the tracer wants to see, and at no others.
#pragma once

#include <sched.h>
#include <sys/prctl.h>

#include "guard.hpp"

class Filter {
 public:
  enum class Calls { kGuarded, kAllOnFiles };

  explicit Filter(Calls calls) {
    // The calls of a 32-bit program have other numbers, and go unseen.
    add(kLoad, kArchitectureField);
    add(kJumpIfEqual, kArchitecture, 1, 0);
    add(kReturn, kAllow);
    add(kLoad, kNumberField);
    for (const Syscall& call : syscalls::kAll) {
      if (calls == Calls::kGuarded && !MetadataGuard::covers(call)) continue;
      if (call.request == 0) {
        answer(call.number, kStop);
      } else {
        stop_if(call.number, 1, kJumpIfEqual, call.request);
      }
    }
    if (calls == Calls::kAllOnFiles) {
      // These would let a tool read and write unseen. It falls back, as it must on a kernel without them.
      answer(syscalls::kIoUringSetup, kFail | ENOSYS);
      answer(SYS_io_setup, kFail | ENOSYS);
    } else {
      // See Tracer::let_go.
      stop_if(SYS_clone, 0, kJumpIfAnyBit, CLONE_UNTRACED);
    }
    add(kReturn, kAllow);
  }

  // Puts the calling process, and all that it will start, under the filter. Returns 0 or the error.
  int install() const {
    const struct {
      unsigned short length;
      const Instruction* instructions;
    } program{static_cast<unsigned short>(instructions_.size()), instructions_.data()};
    constexpr long kFilterMode = 2;
    return prctl(PR_SET_SECCOMP, kFilterMode, &program) == 0 ? 0 : errno;
  }

 private:
  // From <linux/filter.h> and <linux/seccomp.h>, which need not be installed.
  struct Instruction {
    uint16_t operation;
    uint8_t skip_if_true;
    uint8_t skip_if_false;
    uint32_t value;
  };
  static constexpr uint16_t kLoad = 0x20;
  static constexpr uint16_t kJumpIfEqual = 0x15;
  static constexpr uint16_t kJumpIfAnyBit = 0x45;
  static constexpr uint16_t kReturn = 0x06;
  static constexpr uint32_t kNumberField = 0;
  static constexpr uint32_t kArchitectureField = 4;
  static constexpr uint32_t kArgumentsField = 16;
  static constexpr uint32_t kAllow = 0x7fff0000;
  static constexpr uint32_t kStop = 0x7ff00000;
  static constexpr uint32_t kFail = 0x00050000;

  void add(uint16_t operation, uint32_t value, uint8_t skip_if_true = 0, uint8_t skip_if_false = 0) {
    instructions_.push_back({operation, skip_if_true, skip_if_false, value});
  }

  // This and the next expect the call's number to be loaded, and leave it so.
  void answer(long number, uint32_t action) {
    add(kJumpIfEqual, number, 0, 1);
    add(kReturn, action);
  }

  // It tests the lower half of the argument.
  void stop_if(long number, int argument, uint16_t test, uint32_t value) {
    add(kJumpIfEqual, number, 0, 4);
    add(kLoad, kArgumentsField + 8 * argument);
    add(test, value, 0, 1);
    add(kReturn, kStop);
    add(kLoad, kNumberField);
  }

  std::vector<Instruction> instructions_;
};
