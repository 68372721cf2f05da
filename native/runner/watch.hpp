// Notices when a tool touches what is not open to it. Asking the kernel costs far less than looking
// before and after each run.
#pragma once

#include <sys/inotify.h>

#include "folders.hpp"
#include "walk.hpp"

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

  // To be called after the runner has made a directory.
  void note_directory(const std::string& path) {
    if (folders_.is_open_to_tools(path)) return;
    const Location entry = folders_.locate(path);
    watches_.push_back(add(entry.parent, entry.name.c_str()));
  }

  // To be called before the runner renames an entry.
  void note_rename(const std::string& from, const std::string& to) {
    if (folders_.is_open_to_tools(from) != folders_.is_open_to_tools(to)) outdated_ = true;
  }

  // Whatever has happened so far was the runner's own doing.
  void begin() {
    if (outdated_) watch_everything();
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
    const int watch =
        fchdir(parent) == 0 ? inotify_add_watch(events_, name, kChanges | IN_DONT_FOLLOW | IN_ONLYDIR) : -1;
    if (watch < 0) blind_ = true;
    return watch;
  }

  void remove_watches() {
    for (const int watch : watches_) {
      inotify_rm_watch(events_, watch);
    }
    watches_.clear();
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
  // The watches may no longer be on the right directories.
  bool outdated_ = false;
  // A directory could not be watched, so every run has to count as a change.
  bool blind_ = false;
};
