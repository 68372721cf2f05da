// The runner: a small parent that writes trees and starts tools for difftest, one case at a time.
//
//   runner CONFINEMENT FOLDER OUT_FOLDER keep|remove [WRITABLE...]
//
// It reads requests on stdin (src/host/box.ts sends them). "run", "scan" and "settle" are answered
// with "ok" and their results; a failure in any step before is reported in place of that answer.
// When stdin closes, even because difftest was killed, it ends its processes and removes its folders.
#include <optional>

#include "namespaces.hpp"
#include "supervise.hpp"

namespace {

Message failed(const Failure& failure) {
  return {"failed", failure.operation, failure.path, std::strerror(failure.error)};
}

Message run(Supervisor& supervisor, Disk& disk, const Message& request) {
  const auto environment = request.begin() + 9, argv = environment + number(request[8]);
  const Command command{{argv, request.end()}, {environment, argv}, request[6], number(request[5])};
  const Limits limits{number(request[1]), number(request[2]), number(request[3]), number(request[4])};
  Outcome outcome = supervisor.run(command, limits, request[7]);
  const long long free_bytes = disk.free_bytes();
  disk.tidy();
  const std::string flags =
      std::string(outcome.read_stdin ? "i" : "") + (outcome.lingered ? "l" : "") + (outcome.changed ? "c" : "");
  return {"ok",
          outcome.end,
          std::to_string(outcome.code),
          flags,
          std::to_string(outcome.microseconds),
          std::to_string(free_bytes),
          std::move(outcome.out),
          std::move(outcome.err)};
}

void serve(Disk& disk, Supervisor&& supervisor) {
  Inbox inbox;
  std::optional<Failure> failure;
  for (Message request; inbox.receive(request);) {
    const std::string& op = request[0];
    Message reply{"ok"};
    try {
      if (failure) {
      } else if (op == "run")
        reply = run(supervisor, disk, request);
      else if (op == "scan")
        disk.scan(request[1], reply);
      else if (op != "settle")
        disk.step(request);
    } catch (const Failure& thrown) {
      failure = thrown;
    } catch (const TooDeep&) {
      failure = Failure{op, request[1], ELOOP};
    }
    if (op == "run" || op == "scan" || op == "settle") send(failure ? failed(*std::exchange(failure, {})) : reply);
  }
}

void set_own_limits() {
  umask(022);
  signal(SIGPIPE, SIG_IGN);
  rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) return 2;
  const std::string confinement = argv[1];
  std::string folder = argv[2], out_folder = argv[3];
  const bool temporary = std::string(argv[4]) == "remove" && !folder.empty();
  std::vector<std::string> writable(argv + 5, argv + argc);
  set_own_limits();
  try {
    const bool own_processes = confinement == "namespaces";
    const bool mounted = own_processes || confinement == "mounts";
    if (mounted) {
      namespaces::enter(own_processes, folder, out_folder, writable);
      folder = namespaces::kCase;
      if (!out_folder.empty()) out_folder = namespaces::kOut;
    }
    if (out_folder.empty()) out_folder = folder;
    writable.insert(writable.end(), {folder, out_folder});
    std::optional<landlock::Confinement> landlock;
    if (confinement == "landlock") landlock.emplace(writable);
    Disk disk(folder, out_folder);
    send({"ok", folder, out_folder});
    try {
      serve(disk, Supervisor(disk, own_processes, landlock ? &*landlock : nullptr));
    } catch (const HungUp&) {
    } catch (const Failure&) {
      // The reply could not be sent: difftest is gone, which is all the more reason to clean up.
    }
    if (!temporary) return 0;
    disk.clear("");
    rmdir((folder + "/tmp").c_str());
    if (!mounted) rmdir(folder.c_str()), rmdir(out_folder.c_str());
  } catch (const Failure& failure) {
    try {
      send(failed(failure));
    } catch (const Failure&) {
    }
    return 1;
  }
}
