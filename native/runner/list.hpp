// Reading a directory.
#pragma once

#include <dirent.h>
#include <sys/syscall.h>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "system.hpp"

constexpr int kOpenDirectory = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

// The start of a record from getdents64. The C libraries do not agree on a name for it.
struct DirectoryRecord {
  uint64_t inode;
  int64_t offset;
  unsigned short length;
  unsigned char type;
  char first_letter;
};

struct Listed {
  std::string name;
  unsigned char type;
};

// In the order in which the filesystem lists them.
inline std::vector<Listed> list(int directory) {
  alignas(DirectoryRecord) static char block[1 << 15];
  std::vector<Listed> entries;
  for (;;) {
    const long size = syscall(SYS_getdents64, directory, block, sizeof block);
    if (size <= 0) return entries;
    for (long at = 0; at < size;) {
      const auto* record = reinterpret_cast<const DirectoryRecord*>(block + at);
      const std::string_view name = block + at + offsetof(DirectoryRecord, first_letter);
      if (name != "." && name != "..") entries.push_back({std::string(name), record->type});
      at += record->length;
    }
  }
}

// For a directory that has been listed before.
inline std::vector<Listed> relist(int directory) {
  lseek(directory, 0, SEEK_SET);
  return list(directory);
}

// Opens an entry so that reading it leaves its atime alone, where that is allowed. It never follows a
// symlink, and never waits for a FIFO.
inline Fd open_quietly(int parent, const std::string& name, int flags = 0) {
  flags |= O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  const int fd = openat(parent, name.c_str(), flags | O_NOATIME);
  return Fd(fd < 0 && errno == EPERM ? openat(parent, name.c_str(), flags) : fd);
}
