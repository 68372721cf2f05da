// Records the file calls of one run, and carries out its injection.
#pragma once

#include "../disk.hpp"
#include "../scan.hpp"
#include "blank_types.hpp"
#include "injection.hpp"
#include "record.hpp"
#include "shorten.hpp"

// What is to become of a call that has been stopped.
enum class Verdict { kProceed, kProceedAndStopAfter, kSkipped, kKillTool };

class Interceptor {
 public:
  Interceptor(Disk& disk, Fields& request)
      : disk_(disk), describer_(disk.folders()), injection_(request, disk.folders()) {}

  Verdict before_call(Thread& thread, const Syscall& syscall) {
    const Place target = describer_.find(thread, syscall, syscall.target);
    if (syscall.kind == Kind::kExecute) {
      if (target.info.st_mode & 0111) note_loaded(target, true);
      return Verdict::kProceed;
    }
    if (syscall.kind == Kind::kOpen && !(syscalls::open_flags(thread, syscall) & (O_WRONLY | O_PATH | O_DIRECTORY))) {
      note_loaded(target, false);
    }
    Call call = describer_.describe(thread, syscall, target);
    if (call.path.empty()) return Verdict::kProceed;
    const long index = record_.add_call(call);
    if (!injection_.hits(call)) return Verdict::kProceed;
    return inject(thread, {thread.tid(), std::move(call), index, {}});
  }

  void after_call(Thread& thread) {
    for (const Hit& hit : unfinished_) {
      if (hit.tid == thread.tid() && finish(thread, hit)) record_.mark_fired(hit.call, hit.index);
    }
    forget(thread.tid());
  }

  // The program that now runs differs from the file that was executed if that was a script.
  void after_exec(pid_t pid) {
    forget(pid);
    note_loaded(place_behind(proc_path(pid, "exe")), true);
  }

  // Drops what was left to do for a thread.
  void forget(pid_t tid) {
    for (size_t at = 0; at < unfinished_.size(); ++at) {
      if (unfinished_[at].tid != tid) continue;
      std::swap(unfinished_[at], unfinished_.back());
      unfinished_.pop_back();
      return;
    }
  }

  // Whether the tool had touched anything before the runner itself did.
  bool saw_changes() const { return saw_changes_; }

  void add_to(Reply& reply) {
    record_.add_to(reply);
    reply.take_from(peeked_);
  }

 private:
  // A tool that asks again for the rest makes a dozen calls of each. On a large file that must not go on for ever.
  static constexpr int kMostShortened = 1000;

  // A call that the injection has chosen.
  struct Hit {
    pid_t tid;
    Call call;
    long index;
    Shortening shortening;
  };

  void note_loaded(const Place& place, bool executed) {
    if (place.is(S_IFREG) && !describer_.is_in_folders(place)) record_.add_loaded(place.path, executed);
  }

  Verdict inject(Thread& thread, Hit hit) {
    const std::string_view effect = injection_.effect;
    const Syscall& syscall = *hit.call.syscall;
    if (effect == "short") {
      if (shortened_ == kMostShortened || !hit.shortening.begin(thread, syscall)) return Verdict::kProceed;
      ++shortened_;
      return finish_later(std::move(hit));
    }
    if (effect == "unknown-type") return syscall.kind == Kind::kList ? finish_later(std::move(hit)) : Verdict::kProceed;
    if (effect == "change" || effect == "peek") {
      if (step_in()) record_.mark_fired(hit.call, hit.index);
      return Verdict::kProceed;
    }
    record_.mark_fired(hit.call, hit.index);
    if (effect == "kill") return Verdict::kKillTool;
    // When close fails, Linux has closed the descriptor all the same.
    if (syscall.kind == Kind::kClose) return finish_later(std::move(hit));
    thread.fail_instead(injection_.error);
    return Verdict::kSkipped;
  }

  Verdict finish_later(Hit hit) {
    unfinished_.push_back(std::move(hit));
    return Verdict::kProceedAndStopAfter;
  }

  // True if the injection had its effect.
  bool finish(Thread& thread, const Hit& hit) const {
    if (injection_.effect == "short") return hit.shortening.end(thread);
    if (injection_.effect == "unknown-type") return blank_types(thread, *hit.call.syscall);
    thread.set_result(-injection_.error);
    return true;
  }

  // Makes the change, or takes the peek, while the tool waits. False if that failed.
  bool step_in() {
    if (injection_.effect == "peek" && record_.has_fired()) return true;
    saw_changes_ |= disk_.watch().saw_changes();
    disk_.folders().forget_trail();
    bool succeeded = true;
    try {
      for (const Message& step : injection_.steps) {
        disk_.step(step);
      }
      if (injection_.effect == "peek") Scan(disk_.folders(), injection_.peek_at).add_to(peeked_);
    } catch (const Failure&) {
      succeeded = false;
    } catch (const TooDeep&) {
      succeeded = false;
    }
    disk_.watch().begin();
    return succeeded;
  }

  Disk& disk_;
  CallDescriber describer_;
  Injection injection_;
  Record record_;
  // The calls that are under way, and need more work once they return.
  std::vector<Hit> unfinished_;
  int shortened_ = 0;
  Reply peeked_;
  bool saw_changes_ = false;
};
