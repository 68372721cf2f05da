// Ownership of file descriptors.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <string>
#include <string_view>
#include <utility>

#include "failure.hpp"

namespace difftest::detail {

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) noexcept : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ < 0) return;
    const int error = errno;
    ::close(fd_);
    errno = error;
  }

  explicit operator bool() const noexcept { return fd_ >= 0; }
  int get() const noexcept { return fd_; }
  int release() noexcept { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

/// Repeats a system call that a signal interrupts, but not for ever: some file systems keep saying so.
template <class Call>
auto retry_interrupted(Call call) {
  constexpr int kMostTries = 256;
  for (int tries = 1;; ++tries) {
    const auto result = call();
    if (result >= 0 || errno != EINTR || tries == kMostTries) return result;
  }
}

/// Opens for reading, without waiting for a FIFO's writer or adopting a terminal. Sets `errno` on failure.
inline Descriptor open_at(int directory, const char* path, int flags) {
  flags |= O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
  return Descriptor(retry_interrupted([&] { return ::openat(directory, path, flags); }));
}

/// Opens the directory `name` in `parent`, unless it is a symlink. `parent_path` is for errors.
inline Descriptor open_directory(int parent, std::string_view parent_path, const std::string& name) {
  Descriptor directory = open_at(parent, name.c_str(), O_DIRECTORY | O_NOFOLLOW);
  if (!directory) fail("open", parent_path, name, errno == ENOTDIR || errno == ELOOP);
  return directory;
}

/// The process can open at least this many more descriptors. The limit alone does not tell, since any
/// number may have been inherited, so `poll` is asked which of the highest numbers are not in use.
inline unsigned spare_descriptors() {
  constexpr rlim_t kMostAsked = 640;
  rlimit limit;
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return 0;
  const auto end = static_cast<int>(std::min<rlim_t>(limit.rlim_cur, INT_MAX));
  const auto count = static_cast<int>(std::min(limit.rlim_cur, kMostAsked));
  pollfd asked[kMostAsked];
  for (int i = 0; i < count; ++i) asked[i] = {end - 1 - i, 0, 0};
  if (::poll(asked, static_cast<nfds_t>(count), 0) < 0) return 0;
  const auto is_free = [](const pollfd& one) { return one.revents == POLLNVAL; };
  return static_cast<unsigned>(std::count_if(asked, asked + count, is_free));
}

}  // namespace difftest::detail
