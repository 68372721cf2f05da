// Confinement by Linux namespaces: the machine's files read-only, and one writable folder for the case.
#pragma once

#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <climits>
#include <csignal>
#include <cstdint>

#include "walk.hpp"

namespace namespaces {

const std::string kCase = "/difftest-case", kOut = "/difftest-out";
// The whole machine once more, so that a working directory has a second path at which relative names mean the same.
const std::string kMirror = "/difftest-mirror";

constexpr uint64_t kReadOnly = 1, kNoDevices = 4;
constexpr unsigned kRecursive = 0x8000;
constexpr long kMountSetattr = 442;  // The same on every architecture; older C libraries lack the name.

inline void set_attributes(const std::string& path, unsigned flags, uint64_t set, uint64_t clear) {
  const uint64_t attributes[4] = {set, clear, 0, 0};
  must(syscall(kMountSetattr, AT_FDCWD, path.c_str(), flags, attributes, sizeof attributes), "mount_setattr", path);
}

inline void put(const std::string& path, const std::string& text) {
  write_all(Fd(must(open(path.c_str(), O_WRONLY | O_CLOEXEC), "open", path)), text.data(), text.size(), path);
}

inline void bind(const std::string& from, const std::string& to) {
  struct stat info;
  must(stat(from.c_str(), &info), "stat", from);
  if (access(to.c_str(), F_OK) != 0)
    must(S_ISDIR(info.st_mode) ? mkdir(to.c_str(), 0755) : mknod(to.c_str(), S_IFREG, 0), "create", to);
  must(mount(from.c_str(), to.c_str(), nullptr, MS_BIND | MS_REC, nullptr), "bind", to);
}

inline void bind_writable(const std::string& from, const std::string& to) {
  bind(from, to);
  set_attributes(to, 0, 0, kReadOnly);
}

// A read-only mount does not stop writes to a device, so the tool gets the harmless ones alone.
inline void make_dev() {
  must(mkdir("/dev", 0755), "mkdir", "/dev");
  for (const std::string name : {"null", "zero", "full", "random", "urandom", "shm"})
    if (access((kMirror + "/dev/" + name).c_str(), F_OK) == 0) bind(kMirror + "/dev/" + name, "/dev/" + name);
  for (const auto& [name, target] : {std::pair{"/dev/fd", "/proc/self/fd"},
                                     {"/dev/stdin", "fd/0"},
                                     {"/dev/stdout", "fd/1"},
                                     {"/dev/stderr", "fd/2"}})
    must(symlink(target, name), "symlink", name);
}

inline void make_root(bool own_processes) {
  must(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "make private", "/");
  must(mount("difftest", "/sys", "tmpfs", MS_NOSUID, "mode=755"), "mount a tmpfs");
  must(mkdir(("/sys" + kMirror).c_str(), 0755), "mkdir", kMirror);
  must(syscall(SYS_pivot_root, "/sys", ("/sys" + kMirror).c_str()), "pivot_root");
  must(chdir("/"), "chdir", "/");
  for (const Listed& top : list(Fd(must(open(kMirror.c_str(), kOpenDirectory), "open", "/")))) {
    const std::string to = "/" + top.name, from = kMirror + to;
    if (to == "/dev" || to == kCase || to == kOut || to == kMirror) continue;
    char target[PATH_MAX] = {};
    if (readlink(from.c_str(), target, sizeof target - 1) > 0)
      must(symlink(target, to.c_str()), "symlink", to);
    else
      bind(from, to);
  }
  make_dev();
  if (own_processes) must(mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr), "mount", "/proc");
  for (const std::string& folder : {kCase, kOut})
    must(mkdir(folder.c_str(), 0755), "mkdir", folder);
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

// An empty `folder` asks for a private tmpfs, which goes when the runner does, however it ends.
// The runner keeps its powers inside the namespace. A tool loses them at exec, because its uid is not 0.
inline void enter(bool own_processes, const std::string& folder, const std::string& out_folder,
                  const std::vector<std::string>& writable) {
  const unsigned nobody = 65534, uid = geteuid(), gid = getegid();
  must(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWIPC | (own_processes ? CLONE_NEWPID : 0)), "unshare");
  put("/proc/self/setgroups", "deny");
  put("/proc/self/uid_map", std::to_string(uid ? uid : nobody) + " " + std::to_string(uid) + " 1");
  put("/proc/self/gid_map", std::to_string(gid ? gid : nobody) + " " + std::to_string(gid) + " 1");
  if (own_processes) become_first_process();
  make_root(own_processes);
  if (folder.empty())
    must(mount("difftest", kCase.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "mode=755,size=4g"), "mount a tmpfs");
  else
    bind_writable(kMirror + folder, kCase);
  if (!out_folder.empty()) bind_writable(kMirror + out_folder, kOut);
  for (const std::string& path : writable)
    for (const std::string& view : {path, kMirror + path})
      bind_writable(view, view);
}

}  // namespace namespaces
