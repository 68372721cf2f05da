// Confinement by Linux namespaces: the machine's files read-only, and one writable folder for the case.
#pragma once

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>

#include "list.hpp"

namespace namespaces {

const std::string kCase = "/difftest-case";
const std::string kOut = "/difftest-out";
// The whole machine once more, so that a working directory has a second path at which relative names mean the same.
const std::string kMirror = "/difftest-mirror";
// In place of a folder, this asks for a private tmpfs, which goes when the runner does, however it ends.
constexpr std::string_view kMemory = "memory";

// From the kernel's ABI, which older system headers lack.
constexpr uint64_t kReadOnly = 1;
constexpr uint64_t kNoDevices = 4;
constexpr unsigned kRecursive = 0x8000;
constexpr long kMountSetattr = 442;

inline void set_attributes(const std::string& path, unsigned flags, uint64_t set, uint64_t clear) {
  const uint64_t attributes[4] = {set, clear, 0, 0};
  must(syscall(kMountSetattr, AT_FDCWD, path.c_str(), flags, attributes, sizeof attributes), "mount_setattr", path);
}

inline void put(const char* path, std::string_view text) {
  const Fd file(must(open(path, O_WRONLY | O_CLOEXEC), "open", path));
  write_all(file, text, path);
}

inline void make_directory(const std::string& path) { must(mkdir(path.c_str(), 0755), "mkdir", path); }

inline void make_link(const char* path, const char* target) { must(symlink(target, path), "symlink", path); }

inline void bind(const std::string& from, const std::string& to) {
  struct stat info;
  must(stat(from.c_str(), &info), "stat", from);
  if (access(to.c_str(), F_OK) != 0) {
    must(S_ISDIR(info.st_mode) ? mkdir(to.c_str(), 0755) : mknod(to.c_str(), S_IFREG, 0), "create", to);
  }
  must(mount(from.c_str(), to.c_str(), nullptr, MS_BIND | MS_REC, nullptr), "bind", to);
}

inline void bind_writable(const std::string& from, const std::string& to) {
  bind(from, to);
  set_attributes(to, 0, 0, kReadOnly);
}

// A read-only mount does not stop writes to a device, so the tool gets the harmless ones alone.
inline void make_dev() {
  make_directory("/dev");
  for (const char* path : {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/shm"}) {
    const std::string real = kMirror + path;
    if (access(real.c_str(), F_OK) == 0) bind(real, path);
  }
  make_link("/dev/fd", "/proc/self/fd");
  make_link("/dev/stdin", "fd/0");
  make_link("/dev/stdout", "fd/1");
  make_link("/dev/stderr", "fd/2");
}

inline void make_root(bool own_processes) {
  must(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make private", "/");
  // The new root is built over /sys, a directory that every machine has.
  must(mount("difftest", "/sys", "tmpfs", MS_NOSUID, "mode=755"), "mount a tmpfs");
  const std::string old_root = "/sys" + kMirror;
  make_directory(old_root);
  must(syscall(SYS_pivot_root, "/sys", old_root.c_str()), "pivot_root");
  must(chdir("/"), "chdir", "/");
  const Fd mirror(must(open(kMirror.c_str(), kOpenDirectory), "open", "/"));
  for (const Listed& top : list(mirror)) {
    const std::string path = "/" + top.name;
    if (path == "/dev" || path == kCase || path == kOut || path == kMirror) continue;
    const std::string target = read_link(mirror, top.name);
    if (target.empty()) {
      bind(kMirror + path, path);
    } else {
      make_link(path.c_str(), target.c_str());
    }
  }
  make_dev();
  if (own_processes) must(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr), "mount", "/proc");
  make_directory(kCase);
  make_directory(kOut);
  set_attributes(kMirror, kRecursive, kNoDevices, 0);
  set_attributes("/", kRecursive, kReadOnly, 0);
}

// The first process of a new PID namespace is a child. The parent stays behind only to pass on its exit.
inline void become_first_process() {
  if (const pid_t child = must(fork(), "fork")) {
    int status = 0;
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// Inside the namespace a user or group keeps its id, but root becomes nobody.
inline void map_id(const char* map, unsigned id) {
  constexpr unsigned kNobody = 65534;
  char line[64];
  std::snprintf(line, sizeof line, "%u %u 1", id == 0 ? kNobody : id, id);
  put(map, line);
}

// The runner keeps its powers inside the namespace. A tool loses them at exec, because its uid is not 0.
inline void enter(bool own_processes) {
  const unsigned uid = geteuid();
  const unsigned gid = getegid();
  must(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC | (own_processes ? CLONE_NEWPID : 0)), "unshare");
  put("/proc/self/setgroups", "deny");
  map_id("/proc/self/uid_map", uid);
  map_id("/proc/self/gid_map", gid);
  if (own_processes) become_first_process();
  make_root(own_processes);
}

// `folder` is one of the machine's, or kMemory.
inline void mount_folder(const std::string& folder, const std::string& place, long long capacity) {
  if (folder != kMemory) return bind_writable(kMirror + folder, place);
  const std::string options = "mode=755,size=" + decimal(capacity);
  must(mount("difftest", place.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, options.c_str()), "mount a tmpfs");
}

inline void allow_writing(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    const std::string mirrored = kMirror + path;
    bind_writable(path, path);
    bind_writable(mirrored, mirrored);
  }
}

}  // namespace namespaces
