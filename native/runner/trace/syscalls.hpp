// The system calls on files: what each does, and which of its arguments say to what.
#pragma once

#include "thread.hpp"

// As in src/host/calls.ts, and one more for starting a program.
enum class Kind {
  kOpen,
  kList,
  kStat,
  kRead,
  kReadlink,
  kWrite,
  kCopy,
  kTruncate,
  kSync,
  kClose,
  kCreate,
  kRename,
  kRemove,
  kMetadata,
  kExecute,
};

inline std::string_view name_of(Kind kind) {
  static constexpr const char* kNames[] = {"open",   "list",   "stat",     "read",     "readlink",
                                           "write",  "copy",   "truncate", "sync",     "close",
                                           "create", "rename", "remove",   "metadata", "execute"};
  return kNames[static_cast<int>(kind)];
}

// In place of the index of an argument that a call does not have.
constexpr int kNone = -1;

// The arguments that name a file, by their indexes.
struct Operand {
  int descriptor = kNone;
  int path = kNone;
  // Whether a symlink at the end of the path is followed, unless the AT_ flags say otherwise.
  bool follows = false;
  int flags = kNone;

  constexpr bool exists() const { return descriptor != kNone || path != kNone; }
};

struct Syscall {
  long number;
  const char* name;
  Kind kind;
  Operand target;
  // Where a copy or a rename comes from.
  Operand source = {};
  // For ioctl, which is a different call for each request.
  uint32_t request = 0;
};

namespace syscalls {

constexpr Operand descriptor(int index) { return {index}; }
// A path, relative to the working directory or to a descriptor.
constexpr Operand followed(int index) { return {kNone, index, true}; }
constexpr Operand unfollowed(int index) { return {kNone, index, false}; }
constexpr Operand followed_at(int index, int flags = kNone) { return {index, index + 1, true, flags}; }
constexpr Operand unfollowed_at(int index) { return {index, index + 1, false}; }

// Older system headers lack these. The numbers from 424 on are the same on every architecture.
constexpr long kIoUringSetup = 425;
constexpr long kOpenat2 = 437;
#ifdef __x86_64__
constexpr long kStatx = 332;
#else
constexpr long kStatx = 291;
#endif

// FICLONERANGE. Its source is the first member of the structure that its third argument points to.
constexpr uint32_t kCloneRange = 0x4020940d;

constexpr Syscall changing_ioctl(uint32_t request) {
  return {SYS_ioctl, "ioctl", Kind::kMetadata, descriptor(0), {}, request};
}

#define CALL(name, ...) \
  { SYS_##name, #name, __VA_ARGS__ }

constexpr Syscall kAll[] = {
#ifdef __x86_64__
    // ARM64 has only the newer forms of these.
    CALL(open, Kind::kOpen, followed(0)),
    CALL(creat, Kind::kOpen, followed(0)),
    CALL(getdents, Kind::kList, descriptor(0)),
    CALL(stat, Kind::kStat, followed(0)),
    CALL(lstat, Kind::kStat, unfollowed(0)),
    CALL(access, Kind::kStat, followed(0)),
    CALL(readlink, Kind::kReadlink, unfollowed(0)),
    CALL(mkdir, Kind::kCreate, unfollowed(0)),
    CALL(mknod, Kind::kCreate, unfollowed(0)),
    CALL(link, Kind::kCreate, unfollowed(1)),
    CALL(symlink, Kind::kCreate, unfollowed(1)),
    CALL(rename, Kind::kRename, unfollowed(1), unfollowed(0)),
    CALL(unlink, Kind::kRemove, unfollowed(0)),
    CALL(rmdir, Kind::kRemove, unfollowed(0)),
    CALL(chmod, Kind::kMetadata, followed(0)),
    CALL(chown, Kind::kMetadata, followed(0)),
    CALL(lchown, Kind::kMetadata, unfollowed(0)),
    CALL(utime, Kind::kMetadata, followed(0)),
    CALL(utimes, Kind::kMetadata, followed(0)),
    CALL(futimesat, Kind::kMetadata, followed_at(0)),
#endif
#if defined(__x86_64__) || defined(__aarch64__)
    CALL(openat, Kind::kOpen, followed_at(0)),
    {kOpenat2, "openat2", Kind::kOpen, followed_at(0)},
    CALL(getdents64, Kind::kList, descriptor(0)),
    CALL(fstat, Kind::kStat, descriptor(0)),
    CALL(newfstatat, Kind::kStat, followed_at(0, 3)),
    {kStatx, "statx", Kind::kStat, followed_at(0, 2)},
    CALL(faccessat, Kind::kStat, followed_at(0)),
    {439, "faccessat2", Kind::kStat, followed_at(0, 3)},
    CALL(read, Kind::kRead, descriptor(0)),
    CALL(pread64, Kind::kRead, descriptor(0)),
    CALL(readv, Kind::kRead, descriptor(0)),
    CALL(preadv, Kind::kRead, descriptor(0)),
    CALL(preadv2, Kind::kRead, descriptor(0)),
    CALL(readlinkat, Kind::kReadlink, unfollowed_at(0)),
    CALL(write, Kind::kWrite, descriptor(0)),
    CALL(pwrite64, Kind::kWrite, descriptor(0)),
    CALL(writev, Kind::kWrite, descriptor(0)),
    CALL(pwritev, Kind::kWrite, descriptor(0)),
    CALL(pwritev2, Kind::kWrite, descriptor(0)),
    CALL(copy_file_range, Kind::kCopy, descriptor(2), descriptor(0)),
    CALL(sendfile, Kind::kCopy, descriptor(0), descriptor(1)),
    CALL(splice, Kind::kCopy, descriptor(2), descriptor(0)),
    CALL(ioctl, Kind::kCopy, descriptor(0), descriptor(2), 0x40049409),  // FICLONE
    CALL(ioctl, Kind::kCopy, descriptor(0), {}, kCloneRange),
    CALL(truncate, Kind::kTruncate, followed(0)),
    CALL(ftruncate, Kind::kTruncate, descriptor(0)),
    CALL(fallocate, Kind::kTruncate, descriptor(0)),
    CALL(fsync, Kind::kSync, descriptor(0)),
    CALL(fdatasync, Kind::kSync, descriptor(0)),
    CALL(sync_file_range, Kind::kSync, descriptor(0)),
    CALL(syncfs, Kind::kSync, descriptor(0)),
    CALL(close, Kind::kClose, descriptor(0)),
    CALL(mkdirat, Kind::kCreate, unfollowed_at(0)),
    CALL(mknodat, Kind::kCreate, unfollowed_at(0)),
    CALL(linkat, Kind::kCreate, unfollowed_at(2)),
    CALL(symlinkat, Kind::kCreate, unfollowed_at(1)),
    CALL(renameat, Kind::kRename, unfollowed_at(2), unfollowed_at(0)),
    CALL(renameat2, Kind::kRename, unfollowed_at(2), unfollowed_at(0)),
    CALL(unlinkat, Kind::kRemove, unfollowed_at(0)),
    CALL(fchmod, Kind::kMetadata, descriptor(0)),
    CALL(fchmodat, Kind::kMetadata, followed_at(0)),
    {452, "fchmodat2", Kind::kMetadata, followed_at(0, 3)},
    CALL(fchown, Kind::kMetadata, descriptor(0)),
    CALL(fchownat, Kind::kMetadata, followed_at(0, 4)),
    CALL(utimensat, Kind::kMetadata, followed_at(0, 3)),
    CALL(setxattr, Kind::kMetadata, followed(0)),
    CALL(lsetxattr, Kind::kMetadata, unfollowed(0)),
    CALL(fsetxattr, Kind::kMetadata, descriptor(0)),
    {463, "setxattrat", Kind::kMetadata, followed_at(0, 2)},
    CALL(removexattr, Kind::kMetadata, followed(0)),
    CALL(lremovexattr, Kind::kMetadata, unfollowed(0)),
    CALL(fremovexattr, Kind::kMetadata, descriptor(0)),
    {466, "removexattrat", Kind::kMetadata, followed_at(0, 2)},
    {469, "file_setattr", Kind::kMetadata, followed_at(0, 4)},
    changing_ioctl(0x40086602),  // FS_IOC_SETFLAGS, as chattr uses
    changing_ioctl(0x401c5820),  // FS_IOC_FSSETXATTR
    changing_ioctl(0x40087602),  // FS_IOC_SETVERSION
    changing_ioctl(0x40086604),  // EXT4_IOC_SETVERSION
    changing_ioctl(0x40806685),  // FS_IOC_ENABLE_VERITY
    changing_ioctl(0x800c6613),  // FS_IOC_SET_ENCRYPTION_POLICY
    changing_ioctl(0x4008941a),  // BTRFS_IOC_SUBVOL_SETFLAGS
    changing_ioctl(0x40047211),  // FAT_IOCTL_SET_ATTRIBUTES
    CALL(execveat, Kind::kExecute, followed_at(0, 4)),
#endif
    CALL(execve, Kind::kExecute, followed(0)),
};

#undef CALL

// The call that a thread is about to make. Null if it is none of the above.
inline const Syscall* find(const Thread& thread) {
  for (const Syscall& call : kAll) {
    if (call.number != thread.number()) continue;
    if (call.request == 0 || call.request == static_cast<uint32_t>(thread.argument(1))) return &call;
  }
  return nullptr;
}

// The O_ flags of a call that opens a file.
inline int open_flags(const Thread& thread, const Syscall& call) {
  if (call.name == std::string_view("creat")) return O_WRONLY | O_CREAT | O_TRUNC;
  const uint64_t after_path = thread.argument(call.target.path + 1);
  if (call.number != kOpenat2) return after_path;
  uint64_t flags = 0;
  thread.read(after_path, &flags, sizeof flags);
  return flags;
}

}  // namespace syscalls
