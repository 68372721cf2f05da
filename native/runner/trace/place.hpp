// Finding the file that a traced thread's call is about, as the kernel will find it for that thread.
#pragma once

#include <sys/stat.h>
#include <sys/vfs.h>

#include "../list.hpp"
#include "syscalls.hpp"

struct Place {
  // Absolute, and without symlinks. Empty if there is none, as for a pipe, or if it could not be found.
  std::string path;
  // /proc tells no path that is longer than PATH_MAX. In that case `path` has only what comes after this entry's.
  bool is_too_long = false;
  struct stat anchor {};
  // Why the kernel will not get there, or 0.
  int error = 0;
  // All zeros if nothing is there.
  struct stat info {};

  bool is(mode_t type) const { return (info.st_mode & S_IFMT) == type; }
};

inline Place nowhere(int error) {
  Place place;
  place.error = error;
  return place;
}

// Where a link in /proc leads, such as /proc/12/fd/3.
inline Place place_behind(const std::string& link) {
  Place place;
  place.path = read_link(AT_FDCWD, link);
  if (place.path.empty() && errno != ENAMETOOLONG) return nowhere(errno == ENOENT ? EBADF : errno);
  place.is_too_long = place.path.empty();
  // Such as "pipe:[123]".
  if (!place.is_too_long && place.path[0] != '/') return Place();
  if (stat(link.c_str(), &place.info) != 0) return nowhere(errno);
  place.anchor = place.info;

  // /proc adds this to a name that has been removed. But a name may also really end so.
  const std::string_view mark = " (deleted)";
  const size_t end = place.path.size() - mark.size();
  if (place.path.size() > mark.size() && std::string_view(place.path).substr(end) == mark) {
    struct stat named;
    const bool is_real = lstat(place.path.c_str(), &named) == 0 && named.st_ino == place.info.st_ino;
    if (!is_real) place.path.resize(end);
  }
  return place;
}

inline std::string descriptor_link(pid_t tid, int descriptor) {
  return descriptor == AT_FDCWD ? proc_path(tid, "cwd") : proc_path(tid, "fd/").append(decimal(descriptor));
}

// Follows a path one name at a time. The kernel cannot be left to do that, since for the runner
// /proc/self, and so /dev/fd and /dev/stdin, would lead to the runner's own files.
class PathFollower {
 public:
  PathFollower(pid_t tid, int descriptor, std::string path, bool follows_last)
      : tid_(tid), rest_(std::move(path)), follows_last_(follows_last) {
    start_at(rest_[0] == '/' ? proc_path(tid, "root") : descriptor_link(tid, descriptor));
  }

  Place follow() {
    for (int links = 0; links <= kMostLinks;) {
      if (current_ < 0) return nowhere(errno);
      const std::string name = take_name();
      if (name.empty()) return current_place();
      // A slash after the last name makes the kernel follow it, as it does those before.
      const bool is_last = rest_.empty() && name != "." && name != "..";
      if (!is_last && enter(name)) continue;
      struct stat info {};
      const int error = fstatat(current_, name.c_str(), &info, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
      if (error != 0 || !S_ISLNK(info.st_mode) || (is_last && !follows_last_)) return place_of(name, info, error);
      follow_link(name);
      ++links;
    }
    return nowhere(ELOOP);
  }

 private:
  static constexpr int kMostLinks = 40;

  void start_at(const std::string& link) { current_ = Fd(open(link.c_str(), O_PATH | O_CLOEXEC)); }

  // Empty at the end of the path.
  std::string take_name() {
    rest_.erase(0, rest_.find_first_not_of('/'));
    std::string name = rest_.substr(0, rest_.find('/'));
    rest_.erase(0, name.size());
    return name;
  }

  bool enter(const std::string& name) {
    Fd directory(openat(current_, name.c_str(), O_PATH | kOpenDirectory));
    if (directory < 0) return false;
    current_ = std::move(directory);
    return true;
  }

  bool is_in_proc() const {
    constexpr long kProcMagic = 0x9fa0;
    struct statfs filesystem;
    return fstatfs(current_, &filesystem) == 0 && filesystem.f_type == kProcMagic;
  }

  void follow_link(const std::string& name) {
    if (!is_in_proc()) {
      rest_.insert(0, read_link(current_, name));
      if (rest_[0] == '/') start_at(proc_path(tid_, "root"));
    } else if (name == "self" || name == "thread-self") {
      rest_.insert(0, decimal(tid_));
    } else {
      // A link such as fd/3 leads to an open file, whatever its text says.
      current_ = Fd(openat(current_, name.c_str(), O_PATH | O_CLOEXEC));
    }
  }

  Place current_place() const { return place_behind("/proc/self/fd/" + decimal(current_)); }

  // The path ends at this name, or cannot be followed beyond it.
  Place place_of(const std::string& name, const struct stat& info, int error) {
    if (name == "." || name == "..") return nowhere(error);
    Place place = current_place();
    if (place.path.empty() && !place.is_too_long) return nowhere(ENOTDIR);
    if (place.path == "/") place.path.clear();
    place.path.append("/").append(name);
    place.info = info;
    place.error = error == 0 && !rest_.empty() ? ENOTDIR : error;
    for (std::string next = take_name(); !next.empty(); next = take_name()) {
      if (next == "..") return nowhere(place.error);
      if (next == ".") continue;
      place.path.append("/").append(next);
      place.info = {};
    }
    return place;
  }

  pid_t tid_;
  Fd current_;
  std::string rest_;
  bool follows_last_;
};

// Whether a call follows a symlink at the end of this operand.
inline bool follows_link(const Thread& thread, const Syscall& call, const Operand& operand) {
  if (call.kind == Kind::kOpen) return !(syscalls::open_flags(thread, call) & O_NOFOLLOW);
  return operand.follows && (operand.flags == kNone || !(thread.argument(operand.flags) & AT_SYMLINK_NOFOLLOW));
}

inline Place find_place(const Thread& thread, const Syscall& call, const Operand& operand, bool follows_last) {
  const int descriptor = operand.descriptor == kNone ? AT_FDCWD : thread.argument(operand.descriptor);
  const uint64_t address = operand.path == kNone ? 0 : thread.argument(operand.path);
  std::string path;
  if (address != 0) {
    if (const int error = thread.read_path(address, path)) return nowhere(error);
  }
  if (!path.empty()) return PathFollower(thread.tid(), descriptor, std::move(path), follows_last).follow();

  // Without a path, a call is about its descriptor, if it is one that can be.
  const bool flag_allows = operand.flags != kNone && (thread.argument(operand.flags) & AT_EMPTY_PATH);
  const bool needs_no_flag = descriptor != AT_FDCWD && (address == 0 || call.kind == Kind::kReadlink);
  if (!flag_allows && !needs_no_flag) return nowhere(operand.path == kNone ? EBADF : ENOENT);
  return place_behind(descriptor_link(thread.tid(), descriptor));
}
