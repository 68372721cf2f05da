// A system call as difftest is told of it (`Call` in src/host/calls.ts).
#pragma once

#include "../folders.hpp"
#include "../walk.hpp"
#include "place.hpp"

struct Call {
  const Syscall* syscall = nullptr;
  // As in a step. Empty if the call is on nothing in the case.
  std::string path;
  std::string from;
  // The path as the tool wrote it. Empty for a call on a descriptor.
  std::string spelled;
  const char* type = "missing";
  bool writes = false;
};

// Puts the calls of a thread in the terms of the case.
class CallDescriber {
 public:
  explicit CallDescriber(const Folders& folders) : folders_(folders) {}

  bool is_in_folders(const Place& place) const {
    for (const Folder& folder : folders_.all()) {
      if (is_within(place.path, folder.path)) return true;
    }
    return false;
  }

  // A symlink at the end of the path is followed only if it is not part of the case, as with /dev/fd/3.
  Place find(const Thread& thread, const Syscall& syscall, const Operand& operand) const {
    Place place = find_with_any_length(thread, syscall, operand, false);
    const bool goes_on = place.is(S_IFLNK) && path_in_case(place).empty() && follows_link(thread, syscall, operand);
    return goes_on ? find_with_any_length(thread, syscall, operand, true) : place;
  }

  Call describe(const Thread& thread, const Syscall& syscall, const Place& target) const {
    const Place source = find_source(thread, syscall);
    Call call;
    call.syscall = &syscall;
    call.path = path_in_case(target);
    call.from = path_in_case(source);
    call.type = type_of(target);
    if (call.path.empty()) {
      // A copy or a rename that leaves the case is known by its source.
      call.path = call.from;
      call.type = type_of(source);
    }
    if (call.path.empty()) return call;
    call.spelled = spelling_of(thread, syscall.target);
    call.writes = is_for_writing(thread, syscall);
    return call;
  }

 private:
  Place find_with_any_length(const Thread& thread, const Syscall& syscall, const Operand& operand, bool follows) const {
    return with_whole_path(find_place(thread, syscall, operand, follows));
  }

  Place find_source(const Thread& thread, const Syscall& syscall) const {
    if (syscall.source.exists()) return find(thread, syscall, syscall.source);
    int64_t descriptor;
    if (syscall.request == syscalls::kCloneRange && thread.read(thread.argument(2), &descriptor, sizeof descriptor)) {
      return with_whole_path(place_behind(descriptor_link(thread.tid(), descriptor)));
    }
    return Place();
  }

  Place with_whole_path(Place place) const {
    if (!place.is_too_long) return place;
    const std::string start = search_for(place.anchor);
    place.path = start.empty() ? "" : start + place.path;
    return place;
  }

  // The path of the entry with this inode, or an empty one. It is slow, but few trees have paths that need it.
  std::string search_for(const struct stat& wanted) const {
    try {
      for (const Folder& folder : folders_.all()) {
        for (Walk walk(folder.fd, ".", 0); walk.next();) {
          const bool is_it = walk.info().st_ino == wanted.st_ino && walk.info().st_dev == wanted.st_dev;
          if (is_it) return folder.path + "/" + walk.path();
        }
      }
    } catch (const TooDeep&) {
      // The quota will end such a run.
    }
    return "";
  }

  // Empty for the folders themselves, for `tmp` and for all that is outside.
  std::string path_in_case(const Place& place) const {
    for (const Folder& folder : folders_.all()) {
      if (place.path == folder.path || !is_within(place.path, folder.path)) continue;
      const std::string path = place.path.substr(folder.path.size());
      if (is_within(path, "/tmp")) return "";
      return &folder == &folders_.first() ? path.substr(1) : path;
    }
    return "";
  }

  static std::string spelling_of(const Thread& thread, const Operand& operand) {
    std::string path;
    const uint64_t address = operand.path == kNone ? 0 : thread.argument(operand.path);
    return address != 0 && thread.read_path(address, path) == 0 ? path : "";
  }

  static const char* type_of(const Place& place) {
    if (place.is(0)) return "missing";
    if (place.is(S_IFREG)) return "file";
    if (place.is(S_IFDIR)) return "directory";
    if (place.is(S_IFLNK)) return "symlink";
    return place.is(S_IFIFO) ? "fifo" : "socket";
  }

  static bool is_for_writing(const Thread& thread, const Syscall& syscall) {
    if (syscall.kind == Kind::kOpen) return syscalls::open_flags(thread, syscall) & (O_WRONLY | O_RDWR);
    if (syscall.kind != Kind::kClose) return false;
    // The mode of a descriptor's link in /proc says what it was opened for.
    struct stat link;
    return lstat(descriptor_link(thread.tid(), thread.argument(0)).c_str(), &link) == 0 && (link.st_mode & S_IWUSR);
  }

  const Folders& folders_;
};
