// A library for LD_PRELOAD that acts at the program's file call number $AT, counting from 1. It then
// says "injected" on stderr, so that a test can tell when it has been through every call.
//
//   ERRNO=N     that call fails with this errno; with ONWARD=1, so do all later calls of its kind
//   SWAP=PATH   just before that call, PATH moves to decoy/moved, and a symlink to $TARGET takes its place
//
// Opening the folder "decoy" or anything in it, other than what was moved there, ends the program with
// status 99. The swap is undone at exit.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REAL(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

static int number_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text ? std::atoi(text) : 0;
}

static const char* swapped = nullptr;

static void swap(const char* path) {
  if (std::rename(path, "decoy/moved") != 0 || symlink(std::getenv("TARGET"), path) != 0) _exit(98);
  swapped = path;
}

__attribute__((destructor)) static void swap_back() {
  if (swapped && (unlink(swapped) != 0 || std::rename("decoy/moved", swapped) != 0)) _exit(98);
}

static bool fails(const char* call) {
  static int calls = 0;
  static const char* failing = "";
  const bool is_chosen = ++calls == number_in("AT");
  if (is_chosen) {
    std::fputs("injected\n", stderr);
    if (const char* path = std::getenv("SWAP")) swap(path);
    if (number_in("ONWARD")) failing = call;
  }
  if (!number_in("ERRNO") || !(is_chosen || std::strcmp(call, failing) == 0)) return false;
  errno = number_in("ERRNO");
  return true;
}

static void refuse_decoy(int fd) {
  char link[32], path[4096] = {};
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  if (readlink(link, path, sizeof path - 1) < 0) _exit(98);
  if (std::strstr(path, "/decoy") && !std::strstr(path, "/decoy/moved")) _exit(99);
}

extern "C" {

int openat(int directory, const char* path, int flags, ...) {
  const int fd = fails("open") ? -1 : REAL(openat)(directory, path, flags);
  if (fd >= 0) refuse_decoy(fd);
  return fd;
}

dirent* readdir(DIR* stream) { return fails("list") ? nullptr : REAL(readdir)(stream); }
int fstat(int fd, struct stat* status) noexcept { return fails("stat") ? -1 : REAL(fstat)(fd, status); }
ssize_t read(int fd, void* buffer, size_t size) { return fails("read") ? -1 : REAL(read)(fd, buffer, size); }
int close(int fd) { return fails("close") ? -1 : REAL(close)(fd); }

int fstatat(int directory, const char* path, struct stat* status, int flags) noexcept {
  return fails("stat") ? -1 : REAL(fstatat)(directory, path, status, flags);
}

ssize_t readlinkat(int directory, const char* path, char* buffer, size_t size) noexcept {
  return fails("readlink") ? -1 : REAL(readlinkat)(directory, path, buffer, size);
}
}
