// How much room a case takes, and how much is left.
#pragma once

#include <sys/statvfs.h>

#include <climits>

#include "folders.hpp"
#include "inode_table.hpp"
#include "walk.hpp"

namespace quota {

constexpr long long kBytesPerEntry = 4096;

// A file is charged for its blocks. But where the filesystem cannot show its holes, a scan would have to
// read them, so there it is charged for its size.
inline long long charge_for(const Walk& walk) {
  const struct stat& info = walk.info();
  const long long allocated = info.st_blocks * 512LL;
  if (!S_ISREG(info.st_mode) || info.st_size <= allocated + kBytesPerEntry) return allocated;
  const Fd file = open_quietly(walk.parent(), walk.name());
  const bool hides_holes = file >= 0 && lseek(file, 0, SEEK_HOLE) >= info.st_size;
  return hides_holes ? info.st_size : allocated;
}

// What the filesystems themselves say that the folders hold. That takes no walk, but only a private one can tell.
struct Usage {
  bool is_known = true;
  long long entries = 0;
  long long bytes = 0;
};

inline Usage usage_of(const Folders& folders) {
  Usage usage;
  for (const Folder& folder : folders.all()) {
    struct statvfs info;
    if (!folder.is_private || fstatvfs(folder.fd, &info) != 0 || info.f_blocks == 0) return {false};
    usage.entries += info.f_files - info.f_ffree;
    usage.bytes += (info.f_blocks - info.f_bfree) * info.f_frsize;
  }
  return usage;
}

// True if no walk is needed to see that a run has kept within its quota. `before` is from its start.
inline bool is_clearly_kept(const Folders& folders, long long limit, const Usage& before) {
  // A run that has made this few entries cannot have built too deep on any generated tree.
  constexpr long long kFewEntries = kDeepestWalk * 2 / 3;
  const Usage now = usage_of(folders);
  if (!now.is_known || now.entries - before.entries > kFewEntries) return false;
  return now.bytes + now.entries * kBytesPerEntry <= limit;
}

enum class Extent { kOpenToTools, kEverything };

// Whether the folders hold more than `limit` bytes. One that is too deep to be scanned does.
inline bool is_exceeded(const Folders& folders, long long limit, Extent extent, int walk_options) {
  long long left = limit;
  try {
    for (const Folder& folder : folders.all()) {
      InodeTable inodes;
      size_t entries = 0;
      for (const Listed& top : relist(folder.fd)) {
        if (extent == Extent::kOpenToTools && !folders.is_open_to_tools(top.name)) continue;
        for (Walk walk(folder.fd, top.name, walk_options); walk.next(); ++entries) {
          const bool is_first_name = inodes.first_number(walk.info(), entries) == entries;
          const long long content = is_first_name ? charge_for(walk) : 0;
          if (content > left - kBytesPerEntry) return true;
          left -= content + kBytesPerEntry;
        }
      }
    }
  } catch (const TooDeep&) {
    return true;
  }
  return false;
}

// On the fuller of the filesystems.
inline long long free_bytes(const Folders& folders) {
  long long least = LLONG_MAX;
  for (const Folder& folder : folders.all()) {
    struct statvfs info;
    if (fstatvfs(folder.fd, &info) != 0 || info.f_blocks == 0) continue;
    const bool out_of_inodes = info.f_files > 0 && info.f_favail == 0;
    const long long bytes = out_of_inodes ? 0 : info.f_bavail * info.f_frsize;
    if (bytes < least) least = bytes;
  }
  return least;
}

}  // namespace quota
