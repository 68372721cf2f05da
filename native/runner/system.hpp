// Failed system calls as exceptions, descriptors that close themselves, and other thin layers over the system.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

struct Failure {
  std::string operation;
  std::string path;
  int error;
};

[[noreturn]] inline void fail(std::string_view operation, std::string_view path, int error) {
  throw Failure{std::string(operation), std::string(path), error};
}

template <typename Result>
Result must(Result result, const char* operation, std::string_view path = "") {
  if (result < 0) fail(operation, path, errno);
  return result;
}

class Fd {
 public:
  explicit Fd(int fd = -1) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd() {
    if (fd_ >= 0) close(fd_);
  }
  operator int() const { return fd_; }

 private:
  int fd_;
};

inline void write_all(int fd, std::string_view bytes, std::string_view path) {
  while (!bytes.empty()) {
    bytes.remove_prefix(must(write(fd, bytes.data(), bytes.size()), "write", path));
  }
}

// Appends what one read gives. False at the end, on an error, or when a non-blocking pipe is empty.
inline bool read_some(int fd, std::string& into) {
  static char block[1 << 16];
  const ssize_t size = read(fd, block, sizeof block);
  if (size > 0) into.append(block, size);
  return size > 0;
}

// Like std::to_string, which takes the compiler much longer.
inline std::string decimal(long long value) {
  char digits[24];
  std::snprintf(digits, sizeof digits, "%lld", value);
  return digits;
}

// The path of something that /proc tells about a process or a thread, such as "/proc/12/cwd".
inline std::string proc_path(pid_t pid, std::string_view name) {
  std::string path = "/proc/";
  path.append(decimal(pid)).append("/").append(name);
  return path;
}

// Empty if the process is gone.
inline std::string read_proc_file(pid_t pid, std::string_view name) {
  std::string text;
  read_some(Fd(open(proc_path(pid, name).c_str(), O_RDONLY | O_CLOEXEC)), text);
  return text;
}

// Empty on an error, with errno set.
inline std::string read_link(int parent, const std::string& name) {
  char target[4096];
  const ssize_t size = readlinkat(parent, name.c_str(), target, sizeof target);
  return std::string(target, size < 0 ? 0 : size);
}

// Whether `path` is `folder` or lies below it, going by their text alone.
inline bool is_within(std::string_view path, std::string_view folder) {
  if (path.substr(0, folder.size()) != folder) return false;
  return path.size() == folder.size() || path[folder.size()] == '/';
}
