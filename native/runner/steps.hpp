// Carrying out one step (src/tree/steps.ts). No step follows a symlink.
#pragma once

#include "attributes.hpp"
#include "remove.hpp"
#include "wire.hpp"
#include "write_content.hpp"

namespace steps {

inline void write_file(const Location& entry, const std::string& path, Fields& details) {
  constexpr int kFlags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
  const Fd file(must(openat(entry.parent, entry.name.c_str(), kFlags, 0644), "create", path));
  const bool sparse = details.integer();
  ContentWriter writer(file, path, sparse);
  while (!details.empty()) {
    const std::string& pattern = details.text();
    writer.add_run(pattern, details.integer());
  }
  writer.finish();
}

inline mode_t mode_of(const Location& entry, const std::string& path) {
  struct stat info;
  must(fstatat(entry.parent, entry.name.c_str(), &info, AT_SYMLINK_NOFOLLOW), "stat", path);
  return info.st_mode;
}

inline void change_mode(const Location& entry, const std::string& path, mode_t mode) {
  if (S_ISLNK(mode_of(entry, path))) fail("chmod", path, ELOOP);
  must(fchmodat(entry.parent, entry.name.c_str(), mode, 0), "chmod", path);
}

// `times` has the atime and the mtime.
inline void set_times(int parent, const std::string& name, const timespec* times, bool also_below) {
  must(utimensat(parent, name.c_str(), times, AT_SYMLINK_NOFOLLOW), "set the time of", name);
  if (!also_below) return;
  const Fd directory = open_quietly(parent, name, O_DIRECTORY);
  for (const Listed& child : list(directory)) {
    set_times(directory, child.name, times, child.type == DT_DIR || child.type == DT_UNKNOWN);
  }
}

inline void touch(const Location& entry, Fields& details, bool also_below) {
  timespec times[2] = {};
  times[0].tv_sec = details.integer();
  times[1].tv_sec = details.integer();
  times[1].tv_nsec = details.integer();
  set_times(entry.parent, entry.name, times, also_below);
}

inline void link_or_rename(Folders& folders, std::string_view op, const std::string& path, const std::string& from) {
  const Location source = folders.locate(from);
  const Fd source_parent(must(fcntl(source.parent, F_DUPFD_CLOEXEC, 0), "dup", from));
  const Location target = folders.locate(path);
  if (op == "link") {
    must(linkat(source_parent, source.name.c_str(), target.parent, target.name.c_str(), 0), "link", path);
  } else {
    must(renameat(source_parent, source.name.c_str(), target.parent, target.name.c_str()), "rename", path);
    folders.forget_trail();
  }
}

// A step is its op, its path, and the details that src/host/step-request.ts gives it.
inline void carry_out(Folders& folders, const Message& step) {
  Fields fields(step);
  const std::string_view op = fields.text();
  const std::string& path = fields.text();
  if (op == "link" || op == "rename") return link_or_rename(folders, op, path, fields.text());
  const Location entry = folders.locate(path);
  if (op == "write") {
    write_file(entry, path, fields);
  } else if (op == "mkdir") {
    must(mkdirat(entry.parent, entry.name.c_str(), 0755), "mkdir", path);
  } else if (op == "symlink") {
    must(symlinkat(fields.text().c_str(), entry.parent, entry.name.c_str()), "symlink", path);
  } else if (op == "fifo" || op == "socket") {
    const mode_t type = op == "fifo" ? S_IFIFO : S_IFSOCK;
    must(mknodat(entry.parent, entry.name.c_str(), type | 0644, 0), "mknod", path);
  } else if (op == "chmod") {
    change_mode(entry, path, fields.integer());
  } else if (op == "xattr") {
    set_attribute(entry, path, kUserAttribute, fields.text());
  } else if (op == "acl") {
    const bool present = fields.integer();
    set_attribute(entry, path, kAclAttribute, present ? acl_for(mode_of(entry, path)) : "");
  } else if (op == "touch" || op == "touch-all") {
    touch(entry, fields, op == "touch-all");
  } else if (op == "remove") {
    remove_entry(entry.parent, entry.name, false);
    folders.forget_trail();
  } else {
    fail(op, path, EINVAL);
  }
}

}  // namespace steps
