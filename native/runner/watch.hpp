// Notices when a tool touches what is not open to it. Asking the kernel costs far less than looking
// before and after each run.
//
// Each directory needs a watch, and from then on every change in it costs an event, even the runner's own.
// So a directory is watched as late as possible, and let go before it is removed.
#pragma once

#include <sys/inotify.h>

#include "folders.hpp"
#include "walk.hpp"
#include "wire.hpp"

class Watch {
 public:
  explicit Watch(Folders& folders) : folders_(folders) { start_over(); }

  // To be called when the folders have been emptied.
  void start_over() {
    remove_watches();
    folder_watches_.clear();
    for (const Folder& folder : folders_.all()) {
      folder_watches_.push_back(add(folder.fd, "."));
    }
  }

  // To be called before the runner carries out a step.
  void before_step(const Message& step) {
    const std::string_view op = step[0];
    // After these, a directory might not be found by the path under which it was made.
    if (op == "rename" || op == "remove" || op == "chmod") watch_new_directories();
    if (op == "rename" && folders_.is_open_to_tools(step[1]) != folders_.is_open_to_tools(step[2])) outdated_ = true;
  }

  void after_mkdir(const std::string& path) {
    if (!folders_.is_open_to_tools(path)) new_directories_.push_back(path);
  }

  // Whatever has happened so far was the runner's own doing.
  void begin() {
    if (outdated_) watch_everything();
    watch_new_directories();
    read_events();
  }

  // Whether anything may have changed since `begin`.
  bool saw_changes() {
    const bool changed = read_events();
    // The tool may have made or moved directories.
    if (changed) outdated_ = true;
    return changed || blind_;
  }

 private:
  int add(int parent, const char* name) {
    constexpr uint32_t kChanges = IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE;
    constexpr uint32_t kFlags = kChanges | IN_DONT_FOLLOW | IN_ONLYDIR;
    const int watch = fchdir(parent) == 0 ? inotify_add_watch(events_, name, kFlags) : -1;
    if (watch < 0) blind_ = true;
    return watch;
  }

  void watch_new_directories() {
    const std::vector<std::string> paths = std::exchange(new_directories_, {});
    for (const std::string& path : paths) {
      try {
        const Location entry = folders_.locate(path);
        watches_.push_back(add(entry.parent, entry.name.c_str()));
      } catch (const Failure&) {
        // A running tool has moved it.
        blind_ = true;
      }
    }
  }

  void remove_watches() {
    for (const int watch : watches_) {
      inotify_rm_watch(events_, watch);
    }
    watches_.clear();
    new_directories_.clear();
    outdated_ = false;
    blind_ = false;
  }

  void watch_everything() {
    start_over();
    try {
      for (const Folder& folder : folders_.all()) {
        for (const Listed& top : relist(folder.fd)) {
          if (folders_.is_open_to_tools(top.name)) continue;
          for (Walk walk(folder.fd, top.name, Walk::kUnlock); walk.next();) {
            if (S_ISDIR(walk.info().st_mode)) watches_.push_back(add(walk.fd(), "."));
          }
        }
      }
    } catch (const TooDeep&) {
      blind_ = true;
    } catch (const Failure&) {
      blind_ = true;
    }
  }

  bool is_change(const inotify_event& event) const {
    if (event.mask & IN_IGNORED) return false;
    const bool at_top = event.wd == folder_watches_.front() || event.wd == folder_watches_.back();
    return !(at_top && event.len > 0 && folders_.is_open_to_tools(event.name));
  }

  bool read_events() {
    alignas(inotify_event) static char block[1 << 16];
    bool changed = false;
    for (;;) {
      const ssize_t size = read(events_, block, sizeof block);
      if (size <= 0) return changed;
      for (ssize_t at = 0; at < size && !changed;) {
        const auto& event = *reinterpret_cast<const inotify_event*>(block + at);
        changed = is_change(event);
        at += sizeof event + event.len;
      }
    }
  }

  Folders& folders_;
  Fd events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
  std::vector<int> folder_watches_;
  std::vector<int> watches_;
  // The runner has made these, and they are not watched yet.
  std::vector<std::string> new_directories_;
  // The watches may no longer be on the right directories.
  bool outdated_ = false;
  // A directory could not be watched, so every run has to count as a change.
  bool blind_ = false;
};
