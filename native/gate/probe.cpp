// Shows what a sanitizer really sees. It is compiled with a program's flags and linked into that
// program, so whatever switches the sanitizer off for the program does so here too.
//
// It does nothing unless DIFFTEST_PROBE names a sanitizer. Then it commits each defect that this one
// must report, in a process of its own, and the program itself never starts. After each it writes
// "planted: STATUS WORDS" to stderr.
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>

// The defects are on purpose.
#pragma GCC diagnostic ignored "-Wreturn-type"
#pragma GCC diagnostic ignored "-Wvla"

#define APART __attribute__((noinline))

namespace {

// The compiler knows nothing of a volatile's value, so it can neither refuse a defect nor remove it.
volatile int zero = 0, one = 1, two = 2, largest = INT_MAX, sink;
char* volatile pointer;
char global_bytes[2];

volatile char& byte_at(int index) { return pointer[index]; }
char* new_block() { return pointer = static_cast<char*>(malloc(2)); }

// Only `exit` looks for leaks.
void nothing() {
  free(new_block());
  exit(0);
}

// ASan

void heap_write() {
  new_block();
  byte_at(two) = 0;
}

void heap_read() {
  new_block();
  sink = byte_at(two);
}

void stack_overflow() {
  char bytes[2];
  pointer = bytes;
  byte_at(two) = 0;
}

void global_overflow() {
  pointer = global_bytes;
  byte_at(two) = 0;
}

void library_overflow() {
  void* (*volatile fill)(void*, int, size_t) = memset;
  fill(new_block(), 0, 3);
}

void use_after_free() {
  free(new_block());
  byte_at(0) = 0;
}

void use_after_scope() {
  {
    char bytes[2];
    pointer = bytes;
  }
  byte_at(0) = 0;
}

APART void point_into_frame() {
  char bytes[2];
  pointer = bytes;
}

void use_after_return() {
  point_into_frame();
  byte_at(0) = 0;
}

void double_free() {
  free(new_block());
  free(pointer);
}

void mismatched_free() {
  pointer = new char;
  free(pointer);
}

// Several, since a copy of the last pointer may linger in a register.
void leak() {
  for (int count = 0; count < 16; ++count) new_block();
  exit(0);
}

// UBSan

void signed_overflow() { sink = largest + one; }
void division_by_zero() { sink = one / zero; }
void shift_too_far() { sink = one << largest; }
void shift_of_negative() { sink = -one << one; }
void float_cast() { sink = static_cast<int>(largest * 4.0); }
void null_use() { sink = *reinterpret_cast<int*>(pointer); }
void misaligned_use() { sink = *reinterpret_cast<int*>(static_cast<char*>(malloc(8)) + one); }
void builtin_misuse() { sink = __builtin_ctz(static_cast<unsigned>(zero)); }

void pointer_overflow() {
  pointer = reinterpret_cast<char*>(static_cast<size_t>(one));
  pointer = pointer - two;
}

void bad_index() {
  static struct {
    int items[2];
    int after;
  } record;
  record.items[two] = 0;
  sink = record.after;
}

void bad_array_length() {
  char bytes[zero - one];
  pointer = bytes;
}

template <class Value>
void load_invalid() {
  pointer = static_cast<char*>(memset(malloc(sizeof(Value)), 0x7f, sizeof(Value)));
  sink = *reinterpret_cast<Value*>(pointer);
}
enum Small { kFirst, kSecond };

APART void unreachable() {
  if (one) __builtin_unreachable();
}

APART int forgets_to_return() {
  if (zero) return 0;
}
void missing_return() { sink = forgets_to_return(); }

APART __attribute__((nonnull)) void takes_nonnull(char* argument) { pointer = argument; }
APART __attribute__((returns_nonnull)) char* gives_nonnull() { return pointer; }
void null_argument() { takes_nonnull(pointer); }
void null_result() { pointer = gives_nonnull(); }

struct Base {
  virtual void act() {}
};
struct Derived : Base {};

void wrong_type() {
  Base base;
  Base* volatile object = &base;
  pointer = reinterpret_cast<char*>(static_cast<Derived*>(object));
}

// TSan

int written = 0;

void* write_sink(void*) {
  sink = 0;
  __atomic_store_n(&written, 1, __ATOMIC_RELAXED);
  return nullptr;
}

void data_race() {
  pthread_t thread;
  if (pthread_create(&thread, nullptr, write_sink, nullptr) != 0) return;
  // TSan can miss two writes at the same instant. A relaxed flag parts them in time without ordering them.
  while (!__atomic_load_n(&written, __ATOMIC_RELAXED)) usleep(100);
  sink = 1;
  pthread_join(thread, nullptr);
}

void lock_both(pthread_mutex_t& first, pthread_mutex_t& second) {
  pthread_mutex_lock(&first);
  pthread_mutex_lock(&second);
  pthread_mutex_unlock(&second);
  pthread_mutex_unlock(&first);
}

void lock_order() {
  static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
  lock_both(a, b);
  lock_both(b, a);
}

struct Defect {
  const char* sanitizer;
  const char* words;
  void (*commit)();
};

constexpr Defect kDefects[] = {
    {"ASan", "writes past a heap block", heap_write},
    {"ASan", "reads past a heap block", heap_read},
    {"ASan", "overflows on the stack", stack_overflow},
    {"ASan", "overflows of globals", global_overflow},
    {"ASan", "overflows in the C library", library_overflow},
    {"ASan", "use after free", use_after_free},
    {"ASan", "use after scope", use_after_scope},
    {"ASan", "use after return", use_after_return},
    {"ASan", "double frees", double_free},
    {"ASan", "mismatched frees", mismatched_free},
    {"ASan", "leaks", leak},
    {"UBSan", "signed overflow", signed_overflow},
    {"UBSan", "division by zero", division_by_zero},
    {"UBSan", "shifts too far", shift_too_far},
    {"UBSan", "shifts of negative numbers", shift_of_negative},
    {"UBSan", "floats too large for an integer", float_cast},
    {"UBSan", "null pointers", null_use},
    {"UBSan", "misaligned pointers", misaligned_use},
    {"UBSan", "pointer overflow", pointer_overflow},
    {"UBSan", "misused builtins", builtin_misuse},
    {"UBSan", "bad indices", bad_index},
    {"UBSan", "bad array lengths", bad_array_length},
    {"UBSan", "invalid bools", load_invalid<bool>},
    {"UBSan", "invalid enums", load_invalid<Small>},
    {"UBSan", "unreachable code", unreachable},
    {"UBSan", "missing returns", missing_return},
    {"UBSan", "null for a nonnull argument", null_argument},
    {"UBSan", "null for a nonnull result", null_result},
    {"UBSan", "wrong dynamic types", wrong_type},
    {"TSan", "data races", data_race},
    {"TSan", "lock-order inversions", lock_order},
};

void plant(const char* words, void (*commit)()) {
  const pid_t child = fork();
  if (child == 0) {
    // A defect that nothing stops may do anything, such as loop.
    alarm(5);
    commit();
    _exit(0);
  }
  int status = -1;
  if (child > 0) waitpid(child, &status, 0);
  dprintf(STDERR_FILENO, "\nplanted: %d %s\n", status, words);
}

// 101 is the earliest that a program may ask for, so this runs before the program's own constructors.
__attribute__((constructor(101))) void probe() {
  const char* const sanitizer = getenv("DIFFTEST_PROBE");
  if (!sanitizer) return;
  plant("nothing", nothing);
  for (const Defect& defect : kDefects) {
    if (strcmp(defect.sanitizer, sanitizer) == 0) plant(defect.words, defect.commit);
  }
#if defined(DIFFTEST_HARDENED) && !(defined(__GLIBCXX__) && defined(_GLIBCXX_ASSERTIONS))
  // The library's own checks were asked for and are not there, so this can only be missed.
  plant("preconditions of the standard library", [] {});
#endif
  _exit(0);
}

}  // namespace
