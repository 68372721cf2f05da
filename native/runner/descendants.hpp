// Everything that a tool started. The runner is a subreaper, so neither setsid nor a double fork takes a
// process out of this set.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "list.hpp"

struct Process {
  pid_t pid = 0;
  // As ps shows it, or 0 if the process is gone.
  char state = 0;
  pid_t parent = 0;
  long long resident_bytes = 0;
};

inline Process look_at_process(pid_t pid) {
  Process process;
  process.pid = pid;
  const std::string stat = read_proc_file(pid, "stat");
  // The fields come after the program's name, which is in brackets and may hold anything.
  const size_t name_end = stat.rfind(')');
  if (name_end == std::string::npos) return process;
  const char* format = ") %c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld";
  std::sscanf(stat.c_str() + name_end, format, &process.state, &process.parent, &process.resident_bytes);
  process.resident_bytes *= sysconf(_SC_PAGESIZE);
  return process;
}

// Parents come before their children.
inline std::vector<Process> descendants() {
  std::vector<Process> all;
  for (const Listed& entry : list(Fd(open("/proc", kOpenDirectory)))) {
    const pid_t pid = std::atoi(entry.name.c_str());
    if (pid > 0) all.push_back(look_at_process(pid));
  }
  std::vector<Process> found;
  pid_t parent = getpid();
  for (size_t next = 0;; ++next) {
    for (const Process& process : all) {
      if (process.parent == parent) found.push_back(process);
    }
    if (next == found.size()) return found;
    parent = found[next].pid;
  }
}

// Its resident memory, with each page divided among the processes that share it (PSS).
inline long long proportional_bytes(const Process& process) {
  const std::string rollup = read_proc_file(process.pid, "smaps_rollup");
  const std::string_view label = "\nPss:";
  const size_t at = rollup.find(label);
  if (at != std::string::npos) return std::atoll(rollup.c_str() + at + label.size()) * 1024;
  // The process forbids the look, or else it has ended since it was listed.
  return look_at_process(process.pid).resident_bytes;
}

// The resident sizes count a shared page many times, but are cheap. Only if they are too large is the rest needed.
inline bool descendants_hold_more_than(long long limit) {
  const std::vector<Process> processes = descendants();
  long long resident = 0;
  for (const Process& process : processes) {
    resident += process.resident_bytes;
  }
  if (resident <= limit) return false;
  long long proportional = 0;
  for (const Process& process : processes) {
    proportional += proportional_bytes(process);
  }
  return proportional > limit;
}

// The processor time of all the descendants that have ended and been waited for.
inline long long descendants_cpu_microseconds() {
  rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  const long long seconds = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec;
  return seconds * 1000000 + usage.ru_utime.tv_usec + usage.ru_stime.tv_usec;
}

inline sigset_t only_sigchld() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

inline bool reap_and_see_if_any_are_left() {
  for (;;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG | __WALL);
    if (ended <= 0) return ended == 0;
  }
}

// SIGCHLD must be blocked. `own_processes` means that the runner is the first process of its own PID
// namespace, where "all" is safe to say.
inline void kill_descendants(bool own_processes) {
  const sigset_t sigchld = only_sigchld();
  while (reap_and_see_if_any_are_left()) {
    if (own_processes && getpid() == 1) {
      kill(-1, SIGKILL);
    } else {
      for (const Process& process : descendants()) {
        kill(process.pid, SIGKILL);
      }
    }
    // The wait is short, since a process that was forked during the killing is still to be killed.
    const timespec patience{0, 10 * 1000 * 1000};
    sigtimedwait(&sigchld, nullptr, &patience);
  }
}
