// One run of a tool, held to its limits. When it returns, nothing that the tool started is alive.
#pragma once

#include <poll.h>
#include <sys/signalfd.h>

#include <ctime>

#include "descendants.hpp"
#include "disk.hpp"
#include "quota.hpp"
#include "spawn.hpp"
#include "streams.hpp"

struct Limits {
  long long milliseconds;
  long long output_bytes;
  long long disk_bytes;
  long long memory_bytes;
};

struct Outcome {
  // exit, signal, timeout, flood, quota or memory. Empty while the tool's first process is running.
  std::string_view end = "";
  int code = 0;
  std::string out;
  std::string err;
  long long microseconds = 0;
  long long cpu_microseconds = 0;
  bool read_stdin = false;
  bool lingered = false;
  bool changed = false;
};

// difftest has closed its end.
struct HungUp {};

class Supervisor {
 public:
  // `landlock` is null unless tools are confined by it.
  Supervisor(Disk& disk, bool own_processes, const Landlock* landlock)
      : disk_(disk), own_processes_(own_processes), landlock_(landlock) {
    const sigset_t sigchld = only_sigchld();
    sigprocmask(SIG_BLOCK, &sigchld, nullptr);
    child_signals_ = Fd(must(signalfd(-1, &sigchld, SFD_NONBLOCK | SFD_CLOEXEC), "signalfd"));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
  }
  ~Supervisor() { kill_descendants(own_processes_); }

  // `interceptor` is null unless the run is to be traced.
  Outcome run(const Command& command, const Limits& limits, Interceptor* interceptor) {
    disk_.watch().begin();
    const Input in(command.input);
    Running tool(Tracer(interceptor, landlock_ ? &landlock_->guard() : nullptr));
    const Launch launch(command, {in.for_tool(), tool.out.for_tool(), tool.err.for_tool()}, landlock_);
    tool.usage_before = quota::usage_of(disk_.folders());
    const long long cpu_before = descendants_cpu_microseconds();
    const long long start = now();
    tool.pid = tool.tracer.is_needed() ? launch.start_traced(tool.tracer.filter()) : launch.start();
    wait_for(tool, limits);
    if (!tool.all_ended) kill_descendants(own_processes_);

    Outcome& outcome = tool.outcome;
    outcome.microseconds = now() - start;
    outcome.cpu_microseconds = descendants_cpu_microseconds() - cpu_before;
    outcome.out = tool.out.take_all();
    outcome.err = tool.err.take_all();
    outcome.read_stdin = in.bait_was_taken();
    outcome.changed = disk_.watch().saw_changes() || (interceptor && interceptor->saw_changes());
    const quota::Extent extent = outcome.changed ? quota::Extent::kEverything : quota::Extent::kOpenToTools;
    if (is_over_quota(tool, limits, extent, Walk::kUnlock)) outcome.end = "quota";
    return std::move(outcome);
  }

 private:
  // Times are in microseconds.
  static constexpr long long kMillisecond = 1000;
  static constexpr long long kTick = 25 * kMillisecond;
  // A child may outlive the tool by this much, as the last stage of a process substitution does.
  static constexpr long long kGrace = 1000 * kMillisecond;

  struct Running {
    explicit Running(Tracer tracer) : tracer(std::move(tracer)) {}
    Tracer tracer;
    pid_t pid = 0;
    Output out;
    Output err;
    quota::Usage usage_before;
    Outcome outcome;
    bool all_ended = false;
  };

  struct Event {
    pid_t pid;
    int status;
  };

  static long long now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
  }

  // Deals with the threads and processes that have ended, or have stopped for the tracer.
  void reap(Running& tool) {
    signalfd_siginfo ignored;
    if (read(child_signals_, &ignored, sizeof ignored) < 0) return;
    // All are collected before any is resumed, so that a busy thread cannot keep the others or the limits waiting.
    std::vector<Event> events;
    Event next{};
    while ((next.pid = waitpid(-1, &next.status, WNOHANG | __WALL)) > 0) {
      events.push_back(next);
    }
    tool.all_ended = next.pid < 0;
    for (const auto& [pid, status] : events) {
      if (WIFSTOPPED(status)) {
        if (!tool.tracer.wants_tool_killed()) tool.tracer.on_stop(pid, status);
        continue;
      }
      tool.tracer.on_exit(pid);
      if (pid != tool.pid) continue;
      tool.outcome.end = WIFEXITED(status) ? "exit" : "signal";
      tool.outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    }
  }

  // Waits for up to a tick, and deals with what the tool has done meanwhile.
  void attend(Running& tool) {
    pollfd events[] = {{STDIN_FILENO, POLLRDHUP, 0},
                       {tool.out.for_polling(), POLLIN, 0},
                       {tool.err.for_polling(), POLLIN, 0},
                       {child_signals_, POLLIN, 0}};
    poll(events, std::size(events), kTick / kMillisecond);
    const auto& [requests, out, err, children] = events;
    if (requests.revents) throw HungUp{};
    if (out.revents) tool.out.read_more();
    if (err.revents) tool.err.read_more();
    if (children.revents) reap(tool);
  }

  bool is_over_quota(const Running& tool, const Limits& limits, quota::Extent extent, int walk_options) {
    if (quota::is_clearly_kept(disk_.folders(), limits.disk_bytes, tool.usage_before)) return false;
    return quota::is_exceeded(disk_.folders(), limits.disk_bytes, extent, walk_options);
  }

  // Which of the limits that are costly to check has been passed, or null.
  const char* passed_limit(const Running& tool, const Limits& limits) {
    if (descendants_hold_more_than(limits.memory_bytes)) return "memory";
    // Nothing is unlocked, since the tool would see that.
    if (is_over_quota(tool, limits, quota::Extent::kEverything, 0)) return "quota";
    return nullptr;
  }

  // Returns when everything has ended by itself, or has to be killed.
  void wait_for(Running& tool, const Limits& limits) {
    Outcome& outcome = tool.outcome;
    long long deadline = now() + limits.milliseconds * kMillisecond;
    long long next_look = now() + kTick;
    for (;;) {
      const bool was_running = outcome.end.empty();
      attend(tool);
      if (static_cast<long long>(tool.out.size() + tool.err.size()) > limits.output_bytes) {
        outcome.end = "flood";
        return;
      }
      if (tool.tracer.wants_tool_killed()) {
        outcome.end = "signal";
        outcome.code = SIGKILL;
        return;
      }
      if (tool.all_ended) return;
      const long long time = now();
      if (was_running && !outcome.end.empty()) deadline = time + kGrace;
      if (time > deadline) {
        outcome.lingered = !outcome.end.empty();
        if (!outcome.lingered) outcome.end = "timeout";
        return;
      }
      if (time < next_look) continue;
      if (const char* limit = passed_limit(tool, limits)) {
        outcome.end = limit;
        return;
      }
      // On a large case, looking takes long: spend at most a tenth of the time on it.
      const long long pause = (now() - time) * 10;
      next_look = now() + (pause > kTick ? pause : kTick);
    }
  }

  Disk& disk_;
  bool own_processes_;
  const Landlock* landlock_;
  Fd child_signals_;
};
