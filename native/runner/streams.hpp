// What a tool gets for its standard input, output and error.
#pragma once

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "system.hpp"

// The runner holds the write end too, so the pipe never reports a hang-up and exits alone end the wait.
struct Pipe {
  Pipe() {
    int ends[2];
    must(pipe2(ends, O_CLOEXEC), "pipe");
    read_end = Fd(ends[0]);
    write_end = Fd(ends[1]);
  }
  Fd read_end;
  Fd write_end;
};

// Collects what a tool prints.
class Output {
 public:
  Output() { fcntl(pipe_.read_end, F_SETFL, O_NONBLOCK); }

  int for_tool() const { return pipe_.write_end; }
  int for_polling() const { return pipe_.read_end; }
  size_t size() const { return bytes_.size(); }

  bool read_more() { return read_some(pipe_.read_end, bytes_); }

  std::string take_all() {
    while (read_more()) {
    }
    return std::move(bytes_);
  }

 private:
  Pipe pipe_;
  std::string bytes_;
};

// Without bytes to give, it holds a bait: one byte and then the end of input. A tool that reads it is seen
// to, and is not left waiting.
class Input {
 public:
  explicit Input(const std::string& bytes) : is_bait_(bytes.empty()) {
    if (is_bait_) {
      Pipe pipe;
      write_all(pipe.write_end, "\n", "standard input");
      fd_ = std::move(pipe.read_end);
    } else {
      constexpr int kCloseOnExec = 1;
      fd_ = Fd(must(syscall(SYS_memfd_create, "stdin", kCloseOnExec), "memfd_create"));
      write_all(fd_, bytes, "standard input");
      lseek(fd_, 0, SEEK_SET);
    }
  }

  int for_tool() const { return fd_; }

  bool bait_was_taken() const {
    int unread = 0;
    return is_bait_ && ioctl(fd_, FIONREAD, &unread) == 0 && unread == 0;
  }

 private:
  bool is_bait_;
  Fd fd_;
};
