// One run of a tool, held to its limits. When it returns, nothing that the tool started is alive.
#pragma once

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/signalfd.h>

#include <chrono>

#include "descendants.hpp"
#include "disk.hpp"
#include "spawn.hpp"

struct Limits {
  long long milliseconds, output_bytes, disk_bytes, memory_bytes;
};

struct Outcome {
  std::string end;  // exit, signal, timeout, flood, quota or memory
  int code = 0;
  std::string out, err;
  long long microseconds = 0;
  bool read_stdin = false, lingered = false, changed = false;
};

struct HungUp {};

class Supervisor {
 public:
  // `landlock` is null unless tools are confined by it.
  Supervisor(Disk& disk, bool own_processes, const landlock::Confinement* landlock)
      : disk_(disk), own_processes_(own_processes), landlock_(landlock) {
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, nullptr);
    exits_ = Fd(must(signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC), "signalfd"));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  ~Supervisor() { kill_descendants(own_processes_); }

  Outcome run(const Command& command, const Limits& limits, const std::string& input) {
    Outcome outcome;
    disk_.take_changes();
    const Fd in = input.empty() ? bait() : memory_file(input);
    Pipe out, err;
    const auto start = Clock::now();
    const pid_t child = spawn(command, {in, out.write_end, err.write_end}, landlock_);
    const Fd calls = landlock_ ? landlock_->guard.take_listener() : Fd();
    if (!watch(child, out.read_end, err.read_end, calls, limits, outcome)) kill_descendants(own_processes_);
    outcome.microseconds = std::chrono::duration_cast<std::chrono::microseconds>(Clock::now() - start).count();
    while (read_some(out.read_end, outcome.out)) {
    }
    while (read_some(err.read_end, outcome.err)) {
    }
    int unread = 0;
    outcome.read_stdin = input.empty() && ioctl(in, FIONREAD, &unread) == 0 && unread == 0;
    outcome.changed = disk_.take_changes();
    if (disk_.measure(outcome.changed) > limits.disk_bytes) outcome.end = "quota";
    return outcome;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr int kTickMs = 25;
  // A child may outlive the tool by this much, as the last stage of a process substitution does.
  static constexpr int kGraceMs = 1000;

  // The runner holds the write end too, so the pipe never reports a hang-up and exits alone end the wait.
  struct Pipe {
    Pipe() {
      int ends[2];
      must(pipe2(ends, O_CLOEXEC), "pipe");
      read_end = Fd(ends[0]), write_end = Fd(ends[1]);
      fcntl(read_end, F_SETFL, O_NONBLOCK);
    }
    Fd read_end, write_end;
  };

  // One byte and then the end of input: a tool that reads it is seen to, and is not left waiting.
  static Fd bait() {
    Pipe pipe;
    write_all(pipe.write_end, "\n", 1, "standard input");
    fcntl(pipe.read_end, F_SETFL, 0);
    return std::move(pipe.read_end);
  }

  static Fd memory_file(const std::string& bytes) {
    Fd file(must(memfd_create("stdin", MFD_CLOEXEC), "memfd_create"));
    write_all(file, bytes.data(), bytes.size(), "standard input");
    lseek(file, 0, SEEK_SET);
    return file;
  }

  // True when no process is left.
  bool reap(pid_t child, Outcome& outcome) {
    signalfd_siginfo ignored;
    if (read(exits_, &ignored, sizeof ignored) < 0) return false;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
      if (pid != child) continue;
      outcome.end = WIFEXITED(status) ? "exit" : "signal";
      outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    }
    return pid < 0 && !outcome.end.empty();
  }

  // True when everything ended by itself.
  bool watch(pid_t child, int out, int err, int calls, const Limits& limits, Outcome& outcome) {
    const auto stop = [&](const char* why) { return outcome.end = why, false; };
    auto deadline = Clock::now() + std::chrono::milliseconds(limits.milliseconds);
    auto tick = Clock::now() + std::chrono::milliseconds(kTickMs);
    for (;;) {
      pollfd events[] = {
          {out, POLLIN, 0}, {err, POLLIN, 0}, {exits_, POLLIN, 0}, {STDIN_FILENO, POLLRDHUP, 0}, {calls, POLLIN, 0}};
      poll(events, std::size(events), kTickMs);
      if (events[3].revents) throw HungUp{};
      if (events[4].revents & POLLIN)
        landlock_->guard.answer(calls);
      else if (events[4].revents)
        calls = -1;
      if (events[0].revents) read_some(out, outcome.out);
      if (events[1].revents) read_some(err, outcome.err);
      if (static_cast<long long>(outcome.out.size() + outcome.err.size()) > limits.output_bytes) return stop("flood");
      const bool was_running = outcome.end.empty();
      if (events[2].revents && reap(child, outcome)) return true;
      const auto now = Clock::now();
      if (was_running && !outcome.end.empty()) deadline = now + std::chrono::milliseconds(kGraceMs);
      if (now > deadline) return outcome.end.empty() ? stop("timeout") : !(outcome.lingered = true);
      if (now < tick) continue;
      long long resident = 0;
      for (const Descendant& process : descendants())
        resident += process.resident_bytes;
      if (resident > limits.memory_bytes) return stop("memory");
      if (disk_.measure(true) > limits.disk_bytes) return stop("quota");
      // On a large case, looking takes long: spend at most a tenth of the time on it.
      tick = Clock::now() + std::max<Clock::duration>(std::chrono::milliseconds(kTickMs), (Clock::now() - now) * 10);
    }
  }

  Disk& disk_;
  bool own_processes_;
  const landlock::Confinement* landlock_;
  Fd exits_;
};
