// Walking and removing whatever a tool left. Nothing here follows a symlink, and no mode stops it.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "system.hpp"

constexpr int kOpenDirectory = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

// A walk holds one descriptor for each level. Only a runaway tool builds deeper than this.
constexpr int kDeepestWalk = 3000;
struct TooDeep {};
constexpr int kDeepestRemoval = 200;

struct Listed {
  std::string name;
  unsigned char type;
};

// In the order in which the filesystem lists them.
inline std::vector<Listed> list(int directory) {
  alignas(dirent64) static char block[1 << 15];
  std::vector<Listed> entries;
  for (long size; (size = syscall(SYS_getdents64, directory, block, sizeof block)) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block + at);
      if (std::strcmp(entry->d_name, ".") && std::strcmp(entry->d_name, ".."))
        entries.push_back({entry->d_name, entry->d_type});
      at += entry->d_reclen;
    }
  }
  return entries;
}

// Lends the owner the right to read an entry, for as long as it lives.
class Unlocked {
 public:
  Unlocked(int parent, const std::string& name, mode_t mode) : parent_(parent), name_(name), mode_(mode) {
    const mode_t needed = S_ISDIR(mode) ? 0500 : 0400;
    lent_ = (mode & needed) != needed &&
            faccessat(parent, name.c_str(), S_ISDIR(mode) ? R_OK | X_OK : R_OK, AT_EACCESS) != 0 &&
            fchmodat(parent, name.c_str(), (mode & 07777) | needed, 0) == 0;
  }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() {
    if (lent_) fchmodat(parent_, name_.c_str(), mode_ & 07777, 0);
  }

 private:
  int parent_;
  const std::string& name_;
  mode_t mode_;
  bool lent_;
};

// Calls visit(parent, name, path, info) for an entry and, if that says true, for all below it.
// `path` is relative to that entry.
// An entry that vanishes meanwhile is passed over, since a tool may still be at work.
template <typename Visit>
void walk(int parent, const std::string& name, std::string& path, Visit&& visit, int depth = 0) {
  struct stat info;
  if (fstatat(parent, name.c_str(), &info, AT_SYMLINK_NOFOLLOW) != 0) return;
  if (!visit(parent, name, path, info) || !S_ISDIR(info.st_mode)) return;
  if (depth > kDeepestWalk) throw TooDeep{};
  const Unlocked unlocked(parent, name, info.st_mode);
  const Fd directory(openat(parent, name.c_str(), kOpenDirectory));
  if (directory < 0 && errno == EMFILE) throw TooDeep{};
  const size_t length = path.size();
  for (const Listed& child : list(directory)) {
    path.append(length ? "/" : "").append(child.name);
    walk(directory, child.name, path, visit, depth + 1);
    path.resize(length);
  }
}

template <typename Visit>
void walk(int parent, const std::string& name, Visit&& visit) {
  std::string path;
  walk(parent, name, path, visit);
}

inline void empty_directory(int directory, int top, int depth);

// Removes an entry and all below it. What lies too deep is moved up into `top`, whose emptying then goes on.
inline void remove_entry(int parent, const std::string& name, bool likely_directory, int top = -1, int depth = 0) {
  Fd directory(likely_directory ? openat(parent, name.c_str(), kOpenDirectory) : -1);
  if (directory < 0 || depth > kDeepestRemoval) {
    if (unlinkat(parent, name.c_str(), 0) == 0 || errno == ENOENT) return;
    if (errno != EISDIR) throw Failure{"remove", name, errno};
    must(fchmodat(parent, name.c_str(), 0700, 0), "chmod", name);
    directory = Fd(must(openat(parent, name.c_str(), kOpenDirectory), "open", name));
  }
  if (depth > kDeepestRemoval) {
    static unsigned long moved = 0;
    must(renameat(parent, name.c_str(), top, (".moved-up-" + std::to_string(moved++)).c_str()), "rename", name);
    return;
  }
  fchmod(directory, 0700);
  for (empty_directory(directory, top < 0 ? directory : top, depth + 1);
       unlinkat(parent, name.c_str(), AT_REMOVEDIR) != 0;) {
    if (errno != ENOTEMPTY || top >= 0) throw Failure{"remove", name, errno};
    lseek(directory, 0, SEEK_SET);
    empty_directory(directory, directory, depth + 1);
  }
}

inline void empty_directory(int directory, int top, int depth) {
  for (const Listed& child : list(directory))
    remove_entry(directory, child.name, child.type == DT_DIR, top, depth);
}
