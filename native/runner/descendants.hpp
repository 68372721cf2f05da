// Everything that a tool started. The runner is a subreaper, so neither setsid nor a double fork takes a process out of
// this set.
#pragma once

#include <sys/wait.h>

#include <csignal>

#include "walk.hpp"

struct Descendant {
  pid_t pid, parent;
  long long resident_bytes;
};

inline std::vector<Descendant> descendants() {
  std::vector<Descendant> all, found{{getpid(), 0, 0}};
  const Fd proc(open("/proc", kOpenDirectory));
  for (const Listed& entry : list(proc)) {
    Descendant process{std::atoi(entry.name.c_str()), 0, 0};
    std::string stat;
    if (process.pid <= 0 || !read_some(Fd(openat(proc, (entry.name + "/stat").c_str(), O_RDONLY | O_CLOEXEC)), stat))
      continue;
    const char* format = ") %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld";
    if (std::sscanf(stat.c_str() + stat.rfind(')'), format, &process.parent, &process.resident_bytes) != 2) continue;
    process.resident_bytes *= getpagesize();
    all.push_back(process);
  }
  for (size_t next = 0; next < found.size(); ++next)
    for (const Descendant& process : all)
      if (process.parent == found[next].pid) found.push_back(process);
  found.erase(found.begin());
  return found;
}

// `own_processes` means that the runner is the first process of its own PID namespace, where "all" is safe to say.
inline void kill_descendants(bool own_processes) {
  do {
    if (own_processes && getpid() == 1)
      kill(-1, SIGKILL);
    else
      for (const Descendant& process : descendants())
        kill(process.pid, SIGKILL);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  } while (waitpid(-1, nullptr, 0) > 0);
}
