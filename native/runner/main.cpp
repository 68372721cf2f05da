// The runner: a small parent that writes trees and starts tools for difftest, one case at a time.
//
//   runner CONFINEMENT FOLDER OUT_FOLDER keep|remove CAPACITY [WRITABLE...]
//
// An empty OUT_FOLDER means FOLDER. Under namespaces either may be "memory", for a private tmpfs of
// CAPACITY bytes. The runner greets with the two folders as a tool sees them, and then serves the requests
// on its stdin. When stdin closes, even because difftest was killed, it ends its processes and removes its folders.
#include <optional>

#include "namespaces.hpp"
#include "serve.hpp"

namespace {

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

void greet(const Folders& folders) {
  Reply greeting;
  greeting.add(folders.all().front().path);
  greeting.add(folders.all().back().path);
  greeting.send("ok");
}

void work(const Message& arguments) {
  Fields fields(arguments);
  const std::string_view confinement = fields.text();
  const std::string& folder = fields.text();
  const std::string& out_folder = fields.text();
  const bool is_temporary = fields.text() == "remove";
  const long long capacity = fields.integer();
  std::vector<std::string> writable;
  while (!fields.empty()) {
    writable.push_back(fields.text());
  }

  const bool own_processes = confinement == "namespaces";
  const bool mounted = own_processes || confinement == "mounts";
  if (mounted) namespaces::enter(own_processes);
  Folders folders;
  const auto add_folder = [&](const std::string& source, const std::string& mount_point) {
    if (mounted) namespaces::mount_folder(source, mount_point, capacity);
    folders.add(mounted ? mount_point : source, source == namespaces::kMemory);
  };
  add_folder(folder, namespaces::kCase);
  if (!out_folder.empty()) add_folder(out_folder, namespaces::kOut);
  if (mounted) namespaces::allow_writing(writable);
  for (const Folder& added : folders.all()) {
    writable.push_back(added.path);
  }
  std::optional<Landlock> landlock;
  if (confinement == "landlock") landlock.emplace(writable);

  Disk disk(std::move(folders));
  try {
    Supervisor supervisor(disk, own_processes, landlock ? &*landlock : nullptr);
    greet(disk.folders());
    serve(disk, supervisor);
  } catch (const HungUp&) {
    // difftest went during a run.
  } catch (const Failure& failure) {
    // If a reply could not be sent, difftest is gone, which is all the more reason to clean up.
    if (failure.error != EPIPE && failure.error != ECONNRESET) throw;
  }
  // A private tmpfs goes with the runner.
  const bool is_in_memory = folder == namespaces::kMemory && (out_folder.empty() || out_folder == folder);
  if (!is_temporary || is_in_memory) return;
  disk.remove_everything();
  if (mounted) return;
  rmdir(folder.c_str());
  rmdir(out_folder.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  set_own_limits();
  try {
    work(Message(argv + 1, argv + argc));
    return 0;
  } catch (const Failure& failure) {
    try {
      send_failure(failure);
    } catch (const Failure&) {
      // There is no one left to tell.
    }
    return 1;
  }
}
