// Starting a tool, with none of the runner's powers.
#pragma once

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>

#include "landlock.hpp"
#include "trace/tracer.hpp"

struct Command {
  std::vector<std::string> argv;
  // Added to the runner's own.
  std::vector<std::string> environment;
  std::string cwd;
  std::string input;
};

struct Streams {
  int in;
  int out;
  int err;
};

class Launch {
 public:
  // `landlock` is null unless tools are confined by it.
  Launch(const Command& command, Streams streams, const Landlock* landlock)
      : command_(command),
        streams_(streams),
        landlock_(landlock),
        argv_(pointers_to(command.argv)),
        environment_(pointers_to(command.environment)) {
    for (char** variable = environ; *variable; ++variable) {
      if (!is_replaced(*variable)) environment_.push_back(*variable);
    }
    argv_.push_back(nullptr);
    environment_.push_back(nullptr);
  }

  pid_t start() const {
    const pid_t child = vfork();
    if (child == 0) become_tool(nullptr, -1);
    return must(child, "start", command_.argv[0]);
  }

  // The child installs the filter, says how that went, and waits until it is traced.
  pid_t start_traced(const Filter& filter) const {
    if (kArchitecture == 0) fail("architecture", "", ENOSYS);
    int ends[2];
    must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
    const Fd to_child(ends[0]);
    Fd to_parent(ends[1]);
    const pid_t child = must(fork(), "start", command_.argv[0]);
    if (child == 0) {
      close(to_child);
      become_tool(&filter, to_parent);
    }
    to_parent = Fd();

    int filter_error = 0;
    // A child that gave up before that has said why on its stderr, and ends like any tool.
    if (recv(to_child, &filter_error, sizeof filter_error, 0) <= 0) return child;
    if (filter_error != 0) abandon(child, "seccomp", filter_error);
    if (const int error = Tracer::attach(child)) abandon(child, "ptrace", error);
    send(to_child, "", 1, 0);
    return child;
  }

 private:
  static std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    for (const std::string& text : strings) {
      pointers.push_back(const_cast<char*>(text.c_str()));
    }
    return pointers;
  }

  bool is_replaced(const char* variable) const {
    const size_t name_and_sign = std::strcspn(variable, "=") + 1;
    for (const std::string& added : command_.environment) {
      if (std::strncmp(added.c_str(), variable, name_and_sign) == 0) return true;
    }
    return false;
  }

  [[noreturn]] static void abandon(pid_t child, const char* operation, int error) {
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    fail(operation, "", error);
  }

  // This and all below run in the child. After a vfork it shares the runner's memory, so it makes system calls only.
  [[noreturn]] void become_tool(const Filter* filter, int to_parent) const {
    setpgid(0, 0);
    dup2(streams_.in, STDIN_FILENO);
    dup2(streams_.out, STDOUT_FILENO);
    dup2(streams_.err, STDERR_FILENO);
    reset_signals();
    limit_open_files();
    if (chdir(command_.cwd.c_str()) != 0) give_up(command_.cwd.c_str());
    const bool is_root = geteuid() == 0;
    if (is_root) drop_powers();
    if (is_root || filter) prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    if (landlock_ && !landlock_->restrict_self()) give_up("landlock");
    if (filter) wait_for_tracer(*filter, to_parent);
    execvpe(argv_[0], argv_.data(), environment_.data());
    give_up(argv_[0]);
  }

  static void reset_signals() {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
  }

  // The usual soft limit, whatever difftest itself was given, so that a leak of descriptors shows alike everywhere.
  static void limit_open_files() {
    constexpr rlim_t kUsualLimit = 1024;
    rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max < kUsualLimit ? files.rlim_max : kUsualLimit;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  static void drop_powers() {
    // From <linux/securebits.h> and <linux/capability.h>, which need not be installed.
    constexpr long kRootIsNotSpecialForGood = 3;
    constexpr uint32_t kCapabilityVersion = 0x20080522;
    uint32_t version_and_pid[2] = {kCapabilityVersion, 0};
    uint32_t no_capabilities[6] = {};
    prctl(PR_SET_SECUREBITS, kRootIsNotSpecialForGood);
    if (syscall(SYS_capset, version_and_pid, no_capabilities) != 0) give_up("drop root's powers");
  }

  // Until there is a tracer, the filter fails `read` and `write`. It lets `send` and `recv` pass.
  static void wait_for_tracer(const Filter& filter, int to_parent) {
    const int error = filter.install();
    send(to_parent, &error, sizeof error, 0);
    char go;
    if (recv(to_parent, &go, 1, 0) != 1) _exit(126);
  }

  [[noreturn]] static void give_up(const char* what) {
    const int error = errno;
    const char* const parts[] = {what, ": ", std::strerror(error), "\n"};
    for (const char* part : parts) {
      if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
    }
    _exit(error == ENOENT ? 127 : 126);
  }

  const Command& command_;
  Streams streams_;
  const Landlock* landlock_;
  std::vector<char*> argv_;
  std::vector<char*> environment_;
};
