// Makes exactly the system calls that a test asks for, and prints what they gave.
#include <dirent.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace {

void show(long result) {
  if (result < 0) {
    std::printf("%s\n", std::strerror(errno));
  } else {
    std::printf("%ld\n", result);
  }
}

char buffer[1000];
// They are in read-only memory, and the first is shorter than any part that a test asks for.
const iovec kVectors[] = {{buffer, 10}, {buffer + 10, 590}, {buffer + 600, 400}};

// Asks for 1,000 bytes. A call that takes an offset is given 40.
long transfer(std::string_view call, int from, int to) {
  off_t offset = 40;
  if (call == "read") return read(from, buffer, sizeof buffer);
  if (call == "pread64") return pread(from, buffer, sizeof buffer, offset);
  if (call == "readv") return readv(from, kVectors, 3);
  if (call == "preadv") return preadv(from, kVectors, 3, offset);
  if (call == "preadv2") return preadv2(from, kVectors, 3, -1, 0);
  if (call == "write") return write(to, buffer, sizeof buffer);
  if (call == "pwrite64") return pwrite(to, buffer, sizeof buffer, offset);
  if (call == "writev") return writev(to, kVectors, 3);
  if (call == "pwritev") return pwritev(to, kVectors, 3, offset);
  if (call == "pwritev2") return pwritev2(to, kVectors, 3, -1, 0);
  if (call == "sendfile") return sendfile(to, from, nullptr, sizeof buffer);
  if (call == "copy_file_range") return copy_file_range(from, &offset, to, nullptr, sizeof buffer, 0);
  int ends[2];
  return pipe(ends) != 0 ? -1 : splice(from, nullptr, ends[1], nullptr, sizeof buffer, 0);
}

// The second call shows whether the first left the vectors as they were.
void transfer_twice(char** arguments) {
  for (int time = 0; time < 2; ++time) {
    show(transfer(arguments[0], open(arguments[1], O_RDONLY), open(arguments[2], O_WRONLY | O_CREAT, 0644)));
  }
}

void list_types(const char* path) {
  DIR* directory = opendir(path);
  while (const dirent* entry = readdir(directory)) {
    if (entry->d_name[0] != '.') std::printf("%s %d\n", entry->d_name, entry->d_type);
  }
}

void close_twice(const char* path) {
  const int file = open(path, O_WRONLY);
  show(close(file));
  show(close(file));
}

volatile sig_atomic_t alarms = 0;

// The handler has no SA_RESTART, so a call that a signal interrupts fails with EINTR.
void chmod_among_signals(const char* path) {
  struct sigaction action {};
  action.sa_handler = [](int) { alarms = alarms + 1; };
  sigaction(SIGALRM, &action, nullptr);
  const itimerval every{{0, 500}, {0, 500}};
  setitimer(ITIMER_REAL, &every, nullptr);
  long result = 0;
  for (int calls = 0; result == 0 && (alarms < 100 || calls < 100); ++calls) {
    result = chmod(path, 0600);
  }
  show(result);
}

// Sets the harmless "no dump" flag, in each of the ways that there are.
void set_flags(const char* path) {
  const int file = open(path, O_RDONLY);
  int flags = 0;
  ioctl(file, FS_IOC_GETFLAGS, &flags);
  flags |= FS_NODUMP_FL;
  show(ioctl(file, FS_IOC_SETFLAGS, &flags));
  fsxattr attributes{};
  attributes.fsx_xflags = FS_XFLAG_NODUMP;
  show(ioctl(file, FS_IOC_FSSETXATTR, &attributes));
  constexpr long kFileSetattr = 469;
  const unsigned long long file_attributes[3] = {FS_XFLAG_NODUMP};
  show(syscall(kFileSetattr, AT_FDCWD, path, file_attributes, sizeof file_attributes, 0));
}

void* run_program(void* argv) {
  execvp(*static_cast<char**>(argv), static_cast<char**>(argv));
  std::exit(127);
}

void run_from_thread(char** argv) {
  pthread_t thread;
  pthread_create(&thread, nullptr, run_program, argv);
  pthread_join(thread, nullptr);
}

// As a container with a strict seccomp profile would.
void run_with_call_forbidden(unsigned call, char** argv) {
  sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog program{4, rules};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
  run_program(argv);
}

}  // namespace

int main(int, char** argv) {
  const std::string_view task = argv[1];
  char** const arguments = argv + 2;
  constexpr long kIoUringSetup = 425;
  if (task == "transfer") transfer_twice(arguments);
  if (task == "list-types") list_types(arguments[0]);
  if (task == "close-twice") close_twice(arguments[0]);
  if (task == "io-uring") show(syscall(kIoUringSetup, 1, buffer));
  if (task == "chmod-among-signals") chmod_among_signals(arguments[0]);
  if (task == "set-flags") set_flags(arguments[0]);
  if (task == "from-thread") run_from_thread(arguments);
  if (task == "without-ptrace") run_with_call_forbidden(SYS_ptrace, arguments);
  if (task == "without-prctl") run_with_call_forbidden(SYS_prctl, arguments);
  if (task == "without-memory-reads") run_with_call_forbidden(SYS_process_vm_readv, arguments);
}
