// A traced thread that is stopped in a system call: its registers and its memory.
#pragma once

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <cstdint>
#include <cstring>

#include "../system.hpp"

// The C libraries disagree on the types of ptrace's arguments.
inline long trace_request(long request, pid_t tid, uint64_t address = 0, uint64_t data = 0) {
  return syscall(SYS_ptrace, request, static_cast<long>(tid), address, data);
}

// Moves one of the kernel's register sets, which are numbered as in <elf.h>.
inline bool move_registers(long request, pid_t tid, int set, void* registers, size_t size) {
  iovec place{registers, size};
  return trace_request(request, tid, set, reinterpret_cast<uintptr_t>(&place)) == 0;
}

#if defined(__x86_64__)

// AUDIT_ARCH_X86_64
constexpr uint32_t kArchitecture = 0xc000003e;

struct Registers : user_regs_struct {
  long number() const { return orig_rax; }
  auto& result() { return rax; }
  auto& argument(int index) {
    decltype(&rdi) const arguments[] = {&rdi, &rsi, &rdx, &r10, &r8, &r9};
    return *arguments[index];
  }
  void skip_call(pid_t) { orig_rax = -1; }
};

#elif defined(__aarch64__)

// AUDIT_ARCH_AARCH64
constexpr uint32_t kArchitecture = 0xc00000b7;

struct Registers : user_regs_struct {
  long number() const { return static_cast<int>(regs[8]); }
  auto& result() { return regs[0]; }
  auto& argument(int index) { return regs[index]; }
  void skip_call(pid_t tid) {
    constexpr int kSystemCallSet = 0x404;
    int none = -1;
    move_registers(PTRACE_SETREGSET, tid, kSystemCallSet, &none, sizeof none);
  }
};

#else

// The runner compiles on other machines too, but never traces there.
constexpr uint32_t kArchitecture = 0;

struct Registers {
  long number() const { return -1; }
  uint64_t& result() { return unused; }
  uint64_t& argument(int) { return unused; }
  void skip_call(pid_t) {}
  uint64_t unused;
};

#endif

class Thread {
 public:
  explicit Thread(pid_t tid) : tid_(tid) {}

  // False if the thread has been killed meanwhile.
  bool load() { return move_registers(PTRACE_GETREGSET, tid_, kGeneralSet, &registers_, sizeof registers_); }

  pid_t tid() const { return tid_; }

  // These are for the stop before a call.
  long number() const { return registers_.number(); }
  uint64_t argument(int index) const { return Registers(registers_).argument(index); }
  void set_argument(int index, uint64_t value) {
    registers_.argument(index) = value;
    store();
  }
  void fail_instead(int error) {
    registers_.skip_call(tid_);
    set_result(-error);
  }

  // These are for the stop after it.
  long result() const { return Registers(registers_).result(); }
  void set_result(long result) {
    registers_.result() = result;
    store();
  }

  bool read(uint64_t address, void* into, size_t size) const {
    return move_memory(SYS_process_vm_readv, address, into, size);
  }

  bool write(uint64_t address, void* from, size_t size) const {
    return move_memory(SYS_process_vm_writev, address, from, size);
  }

  // Unlike `write`, this works on read-only memory.
  bool write_word(uint64_t address, uint64_t word) const {
    return trace_request(PTRACE_POKEDATA, tid_, address, word) == 0;
  }

  // Reads a path. Returns 0, or the error that the kernel would give for it.
  int read_path(uint64_t address, std::string& path) const {
    constexpr size_t kLongestPath = 4095;
    // The pieces are aligned, so that none reaches into a page beyond the end of the path.
    char piece[512];
    while (path.size() <= kLongestPath) {
      const size_t size = sizeof piece - address % sizeof piece;
      if (!read(address, piece, size)) return errno;
      const size_t length = strnlen(piece, size);
      path.append(piece, length);
      if (length < size) break;
      address += size;
    }
    return path.size() <= kLongestPath ? 0 : ENAMETOOLONG;
  }

 private:
  static constexpr int kGeneralSet = 1;

  void store() { move_registers(PTRACE_SETREGSET, tid_, kGeneralSet, &registers_, sizeof registers_); }

  bool move_memory(long call, uint64_t address, void* own, size_t size) const {
    const iovec local{own, size};
    const iovec remote{reinterpret_cast<void*>(address), size};
    return syscall(call, static_cast<long>(tid_), &local, 1L, &remote, 1L, 0L) == static_cast<long>(size);
  }

  pid_t tid_;
  Registers registers_{};
};
