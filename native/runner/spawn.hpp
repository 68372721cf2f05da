// Starting a tool, with none of the runner's powers.
#pragma once

#include <linux/capability.h>
#include <linux/securebits.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "landlock.hpp"

struct Command {
  std::vector<std::string> argv, environment;  // The latter is added to the runner's own.
  std::string cwd;
  std::string input;
};

namespace spawn_detail {

inline std::vector<char*> pointers(const std::vector<std::string>& strings) {
  std::vector<char*> result;
  for (const std::string& text : strings)
    result.push_back(const_cast<char*>(text.c_str()));
  return result;
}

inline std::vector<char*> merged_environment(const std::vector<std::string>& added) {
  std::vector<char*> merged = pointers(added);
  for (char** variable = environ; *variable; ++variable) {
    const size_t name = std::strcspn(*variable, "=") + 1;
    const auto replaces = [&](const std::string& other) { return other.compare(0, name, *variable, name) == 0; };
    if (std::none_of(added.begin(), added.end(), replaces)) merged.push_back(*variable);
  }
  merged.push_back(nullptr);
  return merged;
}

[[noreturn]] inline void give_up(const char* what) {
  const int error = errno;
  for (const char* part : {what, ": ", const_cast<const char*>(std::strerror(error)), "\n"})
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
  _exit(error == ENOENT ? 127 : 126);
}

// Runs in the child of a vfork, so it makes system calls only.
[[noreturn]] inline void become(const Command& command, char** argv, char** environment, const int (&streams)[3],
                                const landlock::Confinement* confinement, bool root) {
  setpgid(0, 0);
  for (int fd = 0; fd < 3; ++fd)
    dup2(streams[fd], fd);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  signal(SIGPIPE, SIG_DFL);
  // The usual soft limit, whatever difftest itself was given, so that a leak of descriptors shows alike everywhere.
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(1024, files.rlim_max);
  setrlimit(RLIMIT_NOFILE, &files);
  if (chdir(command.cwd.c_str()) != 0) give_up(command.cwd.c_str());
  if (root) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct nothing[2] = {};
    prctl(PR_SET_SECUREBITS, SECBIT_NOROOT | SECBIT_NOROOT_LOCKED);
    if (syscall(SYS_capset, &header, nothing) != 0) give_up("drop root's powers");
  }
  if (root || confinement) prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (confinement && !confinement->restrict_self()) give_up("landlock");
  execvpe(argv[0], argv, environment);
  give_up(argv[0]);
}

}  // namespace spawn_detail

inline pid_t spawn(const Command& command, const int (&streams)[3], const landlock::Confinement* confinement) {
  static const bool root = geteuid() == 0;
  std::vector<char*> argv = spawn_detail::pointers(command.argv),
                     environment = spawn_detail::merged_environment(command.environment);
  argv.push_back(nullptr);
  const pid_t child = vfork();
  if (child == 0) spawn_detail::become(command, argv.data(), environment.data(), streams, confinement, root);
  return must(child, "start", command.argv[0]);
}
