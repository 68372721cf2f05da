// Removing whatever a tool left. Nothing here follows a symlink, and no mode or depth stops it.
#pragma once

#include <sys/stat.h>

#include "list.hpp"

// A removal holds one descriptor for each level. What lies deeper is moved up, and removed from there.
constexpr int kDeepestRemoval = 200;

// Removes an entry and all below it. `top` is the directory at which the removal began.
inline void remove_entry(int parent, const std::string& name, bool likely_directory, int top = -1, int depth = 0) {
  Fd directory(likely_directory ? openat(parent, name.c_str(), kOpenDirectory) : -1);
  if (directory < 0) {
    if (unlinkat(parent, name.c_str(), 0) == 0 || errno == ENOENT) return;
    if (errno != EISDIR) fail("remove", name, errno);
    must(fchmodat(parent, name.c_str(), 0700, 0), "chmod", name);
    directory = Fd(must(openat(parent, name.c_str(), kOpenDirectory), "open", name));
  }
  fchmod(directory, 0700);
  if (depth > kDeepestRemoval) {
    static long long moved = 0;
    const std::string new_name = ".moved-up-" + decimal(moved++);
    must(renameat(parent, name.c_str(), top, new_name.c_str()), "rename", name);
    return;
  }
  const bool is_top = top < 0;
  for (;;) {
    for (const Listed& child : list(directory)) {
      remove_entry(directory, child.name, child.type == DT_DIR, is_top ? directory : top, depth + 1);
    }
    if (unlinkat(parent, name.c_str(), AT_REMOVEDIR) == 0) return;
    // The top directory may have been given entries from far below.
    if (errno != ENOTEMPTY || !is_top) fail("remove", name, errno);
    lseek(directory, 0, SEEK_SET);
  }
}
