// Landlock does not cover modes, owners, times or attributes. A seccomp filter holds up each call that
// changes one, until the runner has seen where it leads. That stops a careless tool, though not one that races.
#pragma once

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstring>
#include <vector>

#include "system.hpp"

class MetadataGuard {
 public:
  explicit MetadataGuard(std::vector<std::string> writable) : writable_(std::move(writable)) {
    if (kArchitecture == 0) throw Failure{"seccomp", "", ENOSYS};
    int ends[2];
    must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends), "socketpair");
    from_child_ = Fd(ends[0]), to_runner_ = Fd(ends[1]);
    const auto calls = static_cast<unsigned char>(std::size(kCalls));
    filter_ = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kArchitecture, 0, static_cast<unsigned char>(calls + 1)),
               BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
    for (unsigned char left = calls; left > 0; --left)
      filter_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kCalls[calls - left].number, left, 0));
    filter_.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    filter_.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF));
  }

  // For the child of a vfork. It hands the runner the descriptor on which its calls will wait.
  bool restrict_self() const {
    const sock_fprog program{static_cast<unsigned short>(filter_.size()), const_cast<sock_filter*>(filter_.data())};
    const int listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
    Envelope envelope(listener);
    return listener >= 0 && sendmsg(to_runner_, &envelope.message, 0) >= 0;
  }

  // That descriptor, or none if the child gave up first.
  Fd take_listener() const {
    Envelope envelope(-1);
    return Fd(recvmsg(from_child_, &envelope.message, MSG_CMSG_CLOEXEC) < 0 ? -1 : envelope.descriptor());
  }

  // Lets one waiting call go ahead, or fails it.
  void answer(int listener) const {
    seccomp_notif call{};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0) return;
    const int error = objection_to(call);
    seccomp_notif_resp response{call.id, 0, -error,
                                error ? 0u : static_cast<unsigned>(SECCOMP_USER_NOTIF_FLAG_CONTINUE)};
    ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
  }

 private:
#if defined(__x86_64__)
  static constexpr unsigned kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
  static constexpr unsigned kArchitecture = AUDIT_ARCH_AARCH64;
#else
  static constexpr unsigned kArchitecture = 0;
#endif

  // Which of a call's arguments hold its descriptor, its path and its AT_ flags.
  struct Call {
    unsigned number;
    int descriptor, path, flags;
  };
  static constexpr int kNone = -1, kNeverFollows = -2;
  // These are the same on every architecture; older C libraries lack the names.
  static constexpr unsigned kFchmodat2 = 452, kSetxattrat = 463, kRemovexattrat = 466;
  static constexpr Call kCalls[] = {
#ifdef SYS_chmod
      {SYS_chmod, kNone, 0, kNone},
      {SYS_chown, kNone, 0, kNone},
      {SYS_lchown, kNone, 0, kNeverFollows},
      {SYS_utime, kNone, 0, kNone},
      {SYS_utimes, kNone, 0, kNone},
      {SYS_futimesat, 0, 1, kNone},
#endif
      {SYS_fchmod, 0, kNone, kNone},
      {SYS_fchmodat, 0, 1, kNone},
      {kFchmodat2, 0, 1, 3},
      {SYS_fchown, 0, kNone, kNone},
      {SYS_fchownat, 0, 1, 4},
      {SYS_utimensat, 0, 1, 3},
      {SYS_truncate, kNone, 0, kNone},
      {SYS_setxattr, kNone, 0, kNone},
      {SYS_lsetxattr, kNone, 0, kNeverFollows},
      {SYS_fsetxattr, 0, kNone, kNone},
      {kSetxattrat, 0, 1, 2},
      {SYS_removexattr, kNone, 0, kNone},
      {SYS_lremovexattr, kNone, 0, kNeverFollows},
      {SYS_fremovexattr, 0, kNone, kNone},
      {kRemovexattrat, 0, 1, 2},
  };

  // A message that carries one descriptor.
  struct Envelope {
    explicit Envelope(int descriptor) {
      message.msg_control = control, message.msg_controllen = sizeof control;
      cmsghdr* const header = CMSG_FIRSTHDR(&message);
      header->cmsg_len = CMSG_LEN(sizeof descriptor), header->cmsg_level = SOL_SOCKET, header->cmsg_type = SCM_RIGHTS;
      std::memcpy(control + CMSG_LEN(0), &descriptor, sizeof descriptor);
    }
    int descriptor() const {
      int descriptor;
      return std::memcpy(&descriptor, control + CMSG_LEN(0), sizeof descriptor), descriptor;
    }
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr message{};
  };

  // What a call would change, opened as its caller would reach it.
  static Fd target_of(const seccomp_notif& waiting) {
    const auto* const arguments = waiting.data.args;
    const Call& call = *std::find_if(std::begin(kCalls), std::end(kCalls),
                                     [&](const Call& one) { return int(one.number) == waiting.data.nr; });
    const std::string caller = "/proc/" + std::to_string(waiting.pid);
    char text[PATH_MAX + 1] = {};
    if (call.path != kNone && arguments[call.path] != 0) {
      const Fd memory(must(open((caller + "/mem").c_str(), O_RDONLY | O_CLOEXEC), "open"));
      must(pread(memory, text, PATH_MAX, arguments[call.path]), "read");
    }
    std::string path = text;
    for (const auto& [own, meaning] :
         {std::pair{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}})
      if (path.rfind(own, 0) == 0) path.replace(0, std::strlen(own), caller + meaning);

    const int descriptor = call.descriptor == kNone || path[0] == '/' ? AT_FDCWD : int(arguments[call.descriptor]);
    const std::string base = caller + (descriptor == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(descriptor));
    Fd start(must(open(base.c_str(), O_PATH | O_CLOEXEC), "open"));
    if (path.empty()) return start;
    const bool follows =
        call.flags == kNone || (call.flags != kNeverFollows && !(arguments[call.flags] & AT_SYMLINK_NOFOLLOW));
    return Fd(must(openat(start, path.c_str(), O_PATH | O_CLOEXEC | (follows ? 0 : O_NOFOLLOW)), "open"));
  }

  // The error that a call must end in, or 0.
  int objection_to(const seccomp_notif& waiting) const {
    try {
      const Fd target = target_of(waiting);
      struct stat info;
      must(fstat(target, &info), "stat");
      char text[PATH_MAX] = {};
      // Only a generated tree has paths too long to be told.
      if (readlink(("/proc/self/fd/" + std::to_string(target)).c_str(), text, sizeof text - 1) < 0)
        return errno == ENAMETOOLONG ? 0 : errno;
      if (text[0] != '/' || info.st_nlink == 0) return 0;
      const std::string path = text + std::string("/");
      const auto holds = [&](const std::string& folder) { return folder == "/" || path.rfind(folder + "/", 0) == 0; };
      return std::any_of(writable_.begin(), writable_.end(), holds) ? 0 : EROFS;
    } catch (const Failure& failure) {
      return failure.error;
    }
  }

  std::vector<std::string> writable_;
  std::vector<sock_filter> filter_;
  Fd from_child_, to_runner_;
};
