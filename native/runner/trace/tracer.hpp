// Following all the threads and processes of one run with ptrace. They stop only at the calls that the
// filter picks, and those go to the interceptor and to the guard.
#pragma once

#include "../descendants.hpp"
#include "filter.hpp"
#include "interceptor.hpp"

class Tracer {
 public:
  // Either may be null. With neither, the run needs no tracer.
  Tracer(Interceptor* interceptor, const MetadataGuard* guard) : interceptor_(interceptor), guard_(guard) {}

  bool is_needed() const { return interceptor_ || guard_; }

  Filter filter() const { return Filter(interceptor_ ? Filter::Calls::kAllOnFiles : Filter::Calls::kGuarded); }

  // From then on, all that the process starts is traced too. Returns 0 or the error.
  static int attach(pid_t pid) {
    constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL |
                              PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE;
    return trace_request(PTRACE_SEIZE, pid, 0, kOptions) == 0 ? 0 : errno;
  }

  // The injection has asked for that. The thread that it hit is left waiting.
  bool wants_tool_killed() const { return wants_tool_killed_; }

  // `status` is what waitpid gave.
  void on_stop(pid_t tid, int status) {
    const int signal = WSTOPSIG(status);
    const int event = status >> 16;
    if (event == kSeccompEvent) return before_call(tid);
    if (signal == kAfterCall) return after_call(tid);
    if (event == PTRACE_EVENT_EXEC && interceptor_) interceptor_->after_exec(tid);
    // A process that a signal has stopped stays so until SIGCONT, as it would untraced.
    if (event == kStopEvent && signal != SIGTRAP) return resume(tid, PTRACE_LISTEN);
    // Without an event, the signal is on its way to the tool.
    resume(tid, PTRACE_CONT, event == 0 ? signal : 0);
  }

  void on_exit(pid_t tid) {
    if (interceptor_) interceptor_->forget(tid);
    if (is_leaving(tid)) has_left(tid);
  }

 private:
  // Not every C library names these.
  static constexpr int kSeccompEvent = 7;
  static constexpr int kStopEvent = 128;
  static constexpr int kAfterCall = SIGTRAP | 0x80;

  void before_call(pid_t tid) {
    Thread thread(tid);
    if (!thread.load()) return;
    if (thread.number() == SYS_clone && !is_leaving(tid)) return let_go(tid);
    const Syscall* call = syscalls::find(thread);
    const Verdict verdict = call && interceptor_ ? interceptor_->before_call(thread, *call) : Verdict::kProceed;
    if (verdict == Verdict::kKillTool) {
      wants_tool_killed_ = true;
      return;
    }
    // The guard comes second, since an injected change may have altered where the call leads.
    if (call && guard_ && verdict == Verdict::kProceed) {
      if (const int error = guard_->objection_to(thread, *call)) thread.fail_instead(error);
    }
    resume(tid, verdict == Verdict::kProceedAndStopAfter ? PTRACE_SYSCALL : PTRACE_CONT);
  }

  void after_call(pid_t tid) {
    Thread thread(tid);
    if (thread.load()) interceptor_->after_call(thread);
    resume(tid, PTRACE_CONT);
  }

  void resume(pid_t tid, long request, int signal = 0) {
    const bool leaves = is_leaving(tid);
    trace_request(leaves ? static_cast<long>(PTRACE_DETACH) : request, tid, 0, signal);
    if (leaves) has_left(tid);
  }

  // A thread can have only one tracer, and LeakSanitizer has to trace the threads of its own program as that
  // exits. It begins by starting a helper with CLONE_UNTRACED. So the thread that does this is held until all
  // the others of its process have been let go, and is then let go too. The filter stays, and without a
  // tracer it fails every guarded call with ENOSYS: the process is no less confined than before.
  void let_go(pid_t asker) {
    const Fd threads(open(proc_path(asker, "task").c_str(), kOpenDirectory));
    for (const Listed& entry : list(threads)) {
      const pid_t tid = number(entry.name);
      // A first thread that has ended is still listed, but will never stop.
      if (tid == asker || look_at_process(tid).state == 'Z') continue;
      if (trace_request(PTRACE_INTERRUPT, tid) == 0) leaving_.push_back(tid);
    }
    held_.push_back(asker);
    release_held_when_all_have_left();
  }

  bool is_leaving(pid_t tid) const {
    for (const pid_t leaving : leaving_) {
      if (leaving == tid) return true;
    }
    return false;
  }

  void has_left(pid_t tid) {
    for (pid_t& leaving : leaving_) {
      if (leaving == tid) std::swap(leaving, leaving_.back());
    }
    leaving_.pop_back();
    release_held_when_all_have_left();
  }

  void release_held_when_all_have_left() {
    if (!leaving_.empty()) return;
    for (const pid_t tid : held_) {
      trace_request(PTRACE_DETACH, tid);
    }
    held_.clear();
  }

  Interceptor* interceptor_;
  const MetadataGuard* guard_;
  bool wants_tool_killed_ = false;
  // The threads that are to be let go at their next stop, and those that wait for that.
  std::vector<pid_t> leaving_;
  std::vector<pid_t> held_;
};
