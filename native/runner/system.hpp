// Failed system calls as exceptions, and descriptors that close themselves.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <utility>

struct Failure {
  std::string operation, path;
  int error;
};

template <typename Result>
Result must(Result result, const char* operation, const std::string& path = "") {
  if (result < 0) throw Failure{operation, path, errno};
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

inline void write_all(int fd, const char* bytes, size_t size, const std::string& path) {
  for (size_t done = 0; done < size;)
    done += must(write(fd, bytes + done, size - done), "write", path);
}

// Appends what one read gives. False at the end, on an error, or when a non-blocking pipe is empty.
inline bool read_some(int fd, std::string& into) {
  static char block[1 << 16];
  const ssize_t size = read(fd, block, sizeof block);
  if (size > 0) into.append(block, size);
  return size > 0;
}
